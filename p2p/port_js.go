package p2p

import "errors"

type udpPort struct{}

func openPort(config Config) (*udpPort, error) {
	if config.ListenUDP != "" {
		return nil, errors.New("a browser cannot choose its port; leave ListenUDP empty")
	}
	return nil, nil
}

func (*udpPort) close() {}
