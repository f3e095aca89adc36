// Package cost measures what snapshots of a box2d world cost, in steps of that world.
package cost

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ByteArena/box2d"
	"github.com/stretchr/testify/require"

	"github.com/framelock-go/framelock/internal/state/codec"
	"github.com/framelock-go/framelock/internal/state/graph"
	"github.com/framelock-go/framelock/internal/state/history"
	"github.com/framelock-go/framelock/snapshot"
)

type pile struct {
	Spark   *int
	Physics *box2d.B2World
}

// newPile drops boxes, in columns of ten, on a floor. None falls asleep, as in a game that stirs them.
func newPile(bodies int) *pile {
	world := box2d.MakeB2World(box2d.MakeB2Vec2(0, -10))
	add := func(kind uint8, x, y, halfWidth float64) {
		definition, shape := box2d.MakeB2BodyDef(), box2d.MakeB2PolygonShape()
		definition.Type, definition.Position, definition.AllowSleep = kind, box2d.MakeB2Vec2(x, y), false
		shape.SetAsBox(halfWidth, 0.5)
		world.CreateBody(&definition).CreateFixture(&shape, 1)
	}
	add(box2d.B2BodyType.B2_staticBody, 0, -0.5, float64(bodies))
	for i := range bodies {
		add(box2d.B2BodyType.B2_dynamicBody, float64(i/10)*1.1+float64(i%3)*0.02, 0.6+float64(i%10)*1.1, 0.5)
	}
	return &pile{Physics: &world}
}

func (p *pile) step() { p.Physics.Step(1.0/60, 8, 3) }

// BenchmarkSnapshots plays rollbacks of four frames, and reports each cost in steps of the same run. A
// step that changes a reference makes the next snapshot dearer, so there is a variant in which each does.
func BenchmarkSnapshots(b *testing.B) {
	for _, bodies := range []int{200, 500, 1000, 2000} {
		b.Run(fmt.Sprint(bodies, " bodies"), func(b *testing.B) { measure(b, bodies, false) })
		b.Run(fmt.Sprint(bodies, " bodies and a new object"), func(b *testing.B) { measure(b, bodies, true) })
	}
}

func measure(b *testing.B, bodies int, changing bool) {
	c, err := codec.New[pile]([]snapshot.Rule{snapshot.Floats(), snapshot.Unhashed[box2d.B2Profile]()})
	require.NoError(b, err)
	state := newPile(bodies)
	for range 120 {
		state.step()
	}
	kept, err := history.New(c, state, 0)
	require.NoError(b, err)
	spare, err := c.NewSpare(new(pile), graph.Shared{})
	require.NoError(b, err)

	var steps, snapshots, restores, copies timings
	rollBack := func() {
		for range 4 {
			steps.add(b, func() error {
				state.step()
				if changing {
					state.Spark = new(int)
				}
				return nil
			})
			snapshots.add(b, func() error {
				defer kept.Hash(kept.Newest() + 1)
				return kept.Save(state)
			})
		}

		restores.add(b, func() error { return kept.Rewind(kept.Oldest()+1, state) })
		kept.Release(kept.Newest())
	}
	rollBack() // the first finds no memory to reuse
	steps, snapshots, restores, copies = nil, nil, nil, nil
	for b.Loop() {
		rollBack()
	}
	for range 9 {
		copies.add(b, func() error { return kept.Copy(kept.Newest(), spare, true) })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(steps.median()/1000, "µs/step")
	b.ReportMetric(snapshots.median()/steps.median(), "steps/snapshot")
	b.ReportMetric(restores.median()/steps.median(), "steps/restore")
	b.ReportMetric(copies.median()/steps.median(), "steps/copy")
	b.ReportMetric(float64(len(kept.Append(nil, kept.Newest())))/1024, "KiB")
}

type timings []time.Duration

func (t *timings) add(b *testing.B, work func() error) {
	began := time.Now()
	err := work()
	*t = append(*t, time.Since(began))
	require.NoError(b, err)
}

func (t *timings) median() float64 {
	slices.Sort(*t)
	return float64((*t)[len(*t)/2])
}
