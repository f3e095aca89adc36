package history

import (
	"github.com/framelock-go/framelock/internal/ring"
	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
)

// spareImages is how many images wait for reuse: those of a usual rollback. They keep their objects alive.
const spareImages = 16

// graphPath keeps a graph as its hashed bytes and an image.
type graphPath[S any] struct {
	codec  *graph.Codec
	parts  *parts                   // of which it uses the first
	images ring.Queue[*graph.Image] // as the store's frames
	pinned *graph.Image
	spares []*graph.Image
	held   int // bytes in images
	data   []byte
}

func (g *graphPath[S]) Size() int { return g.held + cap(g.data) }

func (g *graphPath[S]) image(frame int64) *graph.Image {
	if g.parts.first.pin.holds(frame) {
		return g.pinned
	}
	g.parts.first.mark(frame) // it must be kept
	return *g.images.At(int(frame - g.parts.first.oldest))
}

func (g *graphPath[S]) Save(state *S) error {
	if len(g.spares) == 0 {
		g.spares = append(g.spares, new(graph.Image))
	}
	image := g.spares[len(g.spares)-1]
	pieces, err := g.codec.Capture(state, image, graph.ToRestore)
	if err != nil {
		return err
	}
	g.data = g.data[:0]
	for _, piece := range pieces {
		g.data = g.parts.Spill(g.data, piece)
	}
	g.parts.endFrame(g.data)
	g.spares = g.spares[:len(g.spares)-1]
	*g.images.Push() = image
	g.held += image.Size()
	return nil
}

// free lets go of the images from one index up to another.
func (g *graphPath[S]) free(from, to int) {
	for i := from; i < to; i++ {
		g.drop(g.images.At(i))
	}
}

func (g *graphPath[S]) drop(image **graph.Image) {
	if *image == nil {
		return
	}
	g.held -= (*image).Size()
	if len(g.spares) < spareImages {
		g.spares = append(g.spares, *image)
	}
	*image = nil
}

func (g *graphPath[S]) Rewind(frame int64, _ *S) error {
	g.parts.rewind(frame, nil)
	g.free(g.parts.first.frames.Len(), g.images.Len())
	g.images.Truncate(g.parts.first.frames.Len())
	return g.codec.Restore(g.image(frame), (*newestPages)(&g.parts.first))
}

func (g *graphPath[S]) Release(frame int64, pin bool) {
	if !pin {
		g.drop(&g.pinned)
	} else if g.pinned == nil {
		g.pinned, *g.images.At(0) = *g.images.At(0), nil
	}
	count := int(frame - g.parts.first.oldest)
	g.free(0, count)
	g.images.Pop(count)
	g.parts.release(frame, pin)
}

func (g *graphPath[S]) Append(dst []byte, frame int64) []byte {
	return g.image(frame).AppendRest(g.parts.append(dst, frame))
}

func (g *graphPath[S]) Copy(frame int64, into *codec.Instance[S], shareLeftOut bool) error {
	image := g.image(frame)
	g.data = image.AppendLocal(g.parts.append(g.data[:0], frame))
	return g.codec.Copy(into.Origin(), image, g.data, shareLeftOut)
}

// newestPages is a store's newest frame, as a graph.Stored.
type newestPages store

func (s *newestPages) Read(from, to int) []byte {
	rest := s.pages[from/pageSize].newest[from%pageSize:]
	return rest[:min(len(rest), to-from)]
}
