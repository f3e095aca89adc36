package play

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// Command is an example's main function, in a form that a test can call.
type Command func(ctx context.Context, args []string, stdout, stderr io.Writer) error

// Usage is a mistake on the command line.
type Usage string

func (u Usage) Error() string { return string(u) }

// Main runs the command and exits: with 2 after a Usage error, and 1 after any other. Ctrl-C cancels
// the context, so that the other peers hear a goodbye and files are closed.
func Main(name string, command Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	err := command(ctx, os.Args[1:], os.Stdout, os.Stderr)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		os.Exit(0)
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	if errors.As(err, new(Usage)) {
		os.Exit(2)
	}
	os.Exit(1)
}

// Parse reads a command line that has flags alone. For -h it prints about and the flags.
func Parse(flags *flag.FlagSet, args []string, about string, stderr io.Writer) error {
	flags.SetOutput(io.Discard)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(stderr, "%s\n\nFlags:\n", about)
		flags.SetOutput(stderr)
		flags.PrintDefaults()
		return err
	case err != nil:
		return Usage(err.Error() + "; -h lists the flags")
	case flags.NArg() > 0:
		return Usage(fmt.Sprintf("%q is not a flag; -h lists the flags", flags.Arg(0)))
	}
	return nil
}

// Within returns a Usage error unless a flag's value lies in a range.
func Within[T ~int | ~int64 | ~float64](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return Usage(fmt.Sprintf("-%s is %v; use %v to %v", name, value, low, high))
}
