package redisstore

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	protocolVersion = 2               // nothing here needs pushes, whose handling can reconnect a subscription unseen
	noRetries       = -1              // the server repeats a command itself, since it can tell whether a swap was done
	readTimeout     = 2 * time.Second // leaves the server time to repeat it
	maxIdleTime     = time.Minute     // a NAT may forget an idle connection, and tell neither end
	reloadSlots     = 2 * time.Second // a master that has vanished sends no redirection
)

// Open returns a store on the Redis at a URL. It does not connect; signaling.NewServer does.
//
//	redis://:password@localhost:6379/0
//	redis+sentinel://10.0.0.1:26379?addr=10.0.0.2:26379&master_name=mymaster&password=secret
//	redis+cluster://:password@10.0.0.1:6379?addr=10.0.0.2:6379
//
// For TLS, write rediss in place of redis. The query takes go-redis's options. A cluster needs
// Redis 7 or later.
func Open(url string) (*Store, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	scheme, kind, _ := strings.Cut(scheme, "+")
	plain := scheme + "://" + rest
	switch kind {
	case "":
		return openNode(plain)
	case "sentinel":
		return openSentinel(plain)
	case "cluster":
		return openCluster(plain)
	}
	return nil, badURL("redis://, redis+sentinel:// or redis+cluster://")
}

// badURL takes no cause, since go-redis's errors may quote the URL, password and all.
func badURL(example string) error {
	return errors.New("redisstore: the URL is not one such as " + example)
}

func openNode(url string) (*Store, error) {
	o, err := redis.ParseURL(url)
	if err != nil {
		return nil, badURL("redis://:password@localhost:6379/0")
	}
	o.ContextTimeoutEnabled, o.Protocol, o.MaxRetries, o.DialerRetries = true, protocolVersion, noRetries, 1
	o.ReadTimeout, o.ConnMaxIdleTime = cmp.Or(o.ReadTimeout, readTimeout), cmp.Or(o.ConnMaxIdleTime, maxIdleTime)
	client := redis.NewClient(o)
	return &Store{client: client, name: "Redis at " + o.Addr, publish: client.Publish, subscribe: client.Subscribe}, nil
}

func openSentinel(url string) (*Store, error) {
	o, err := redis.ParseFailoverURL(url)
	if err != nil || o.MasterName == "" {
		return nil, badURL("redis+sentinel://10.0.0.1:26379?addr=10.0.0.2:26379&master_name=mymaster")
	}
	if o.RouteByLatency || o.RouteRandomly || o.ReplicaOnly {
		return nil, errReplicas
	}
	o.ContextTimeoutEnabled, o.Protocol, o.MaxRetries, o.DialerRetries = true, protocolVersion, noRetries, 1
	o.ReadTimeout, o.ConnMaxIdleTime = cmp.Or(o.ReadTimeout, readTimeout), cmp.Or(o.ConnMaxIdleTime, maxIdleTime)
	client := redis.NewFailoverClient(o)
	name := fmt.Sprintf("Redis %q through the Sentinels at %s", o.MasterName, strings.Join(o.SentinelAddrs, ", "))
	return &Store{client: client, name: name, publish: client.Publish, subscribe: client.Subscribe}, nil
}

// openCluster uses sharded channels: a plain one goes to every node, and none knows who got it.
func openCluster(url string) (*Store, error) {
	o, err := redis.ParseClusterURL(url)
	if err != nil {
		return nil, badURL("redis+cluster://:password@10.0.0.1:6379?addr=10.0.0.2:6379")
	}
	if o.RouteByLatency || o.RouteRandomly || o.ReadOnly {
		return nil, errReplicas
	}
	o.ContextTimeoutEnabled, o.Protocol, o.MaxRetries, o.DialerRetries = true, protocolVersion, noRetries, 1
	o.ReadTimeout, o.ConnMaxIdleTime = cmp.Or(o.ReadTimeout, readTimeout), cmp.Or(o.ConnMaxIdleTime, maxIdleTime)
	o.ClusterStateReloadInterval = reloadSlots
	client := redis.NewClusterClient(o)
	name := "the Redis Cluster at " + strings.Join(o.Addrs, ", ")
	return &Store{client: client, name: name, publish: client.SPublish, subscribe: client.SSubscribe}, nil
}

var errReplicas = errors.New("redisstore: a replica's rooms may be out of date; take the option that reads from replicas out of the URL")
