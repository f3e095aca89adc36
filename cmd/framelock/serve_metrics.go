package main

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/redis/go-redis/v9"

	"github.com/framelock-go/framelock/p2p/signaling"
	"github.com/framelock-go/framelock/p2p/signaling/relay"
)

func metrics(server *signaling.Server, turn *relay.Server) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		put := func(kind prometheus.ValueType, name, help string, value int64, labels prometheus.Labels) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc("framelock_"+name, help, nil, labels), kind, float64(value))
		}
		const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
		s := server.Stats()
		put(gauge, "connections", "Clients that are connected.", int64(s.Connections), nil)
		put(gauge, "rooms", "Rooms with a member at this instance.", int64(s.Rooms), nil)
		put(counter, "entries_total", "Clients admitted to a room.", s.Entries, nil)
		put(counter, "signals_total", "Offers, answers and candidates taken.", s.Signals, nil)
		for reason, n := range s.Refusals {
			put(counter, "refusals_total", "Clients refused or cut off.", n, prometheus.Labels{"reason": reason})
		}
		if turn != nil {
			r := turn.Stats()
			put(gauge, "relay_allocations", "Allocations on the relay.", int64(r.Allocations), nil)
			put(counter, "relay_bytes_total", "Bytes that the relay has carried.", r.Bytes, nil)
			put(counter, "relay_dropped_packets_total", "Packets over the bandwidth limit or to a forbidden target.", r.Dropped, nil)
			put(counter, "relay_refusals_total", "Allocations over a limit.", r.Refused, nil)
		}
	}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// logRedisTo keeps go-redis's own lines, which go to a global logger, in the log's format.
func logRedisTo(log *slog.Logger) { redis.SetLogger(redisLogger{log}) }

type redisLogger struct{ log *slog.Logger }

func (l redisLogger) Printf(ctx context.Context, format string, args ...any) {
	l.log.DebugContext(ctx, fmt.Sprintf(format, args...))
}
