package protocol

import "fmt"

// Refusal is why the server will not take, or keep, a client.
type Refusal struct {
	Reason Reason `json:"reason"`
	Text   string `json:"text"` // the cause and the remedy, for a person
}

// Reason is the kind of a [Refusal].
type Reason string

// The reasons for a refusal.
const (
	BadVersion  Reason = "version"
	BadRequest  Reason = "invalid"
	Denied      Reason = "denied"
	Full        Reason = "full"
	NoRoom      Reason = "no_room"
	Mismatch    Reason = "mismatch"
	Replaced    Reason = "replaced"
	OverLimit   Reason = "limit"
	Unavailable Reason = "unavailable"
)

// Reasons lists every [Reason].
func Reasons() []Reason {
	return []Reason{BadVersion, BadRequest, Denied, Full, NoRoom, Mismatch, Replaced, OverLimit, Unavailable}
}

// Refuse returns a refusal with a formatted text.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Text: fmt.Sprintf(format, args...)}
}

func (r *Refusal) Error() string { return r.Text }

// Is reports whether target is a refusal for the same reason.
func (r *Refusal) Is(target error) bool {
	other, ok := target.(*Refusal)
	return ok && other.Reason == r.Reason
}
