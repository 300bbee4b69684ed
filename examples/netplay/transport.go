package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	random "math/rand/v2"
	"net"
	"slices"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	protocol = "entities-netplay"
	// packetSize leaves room for QUIC's own header in the smallest datagram that it allows.
	packetSize = 1100
	timeout    = 20 * time.Second
)

var datagrams = &quic.Config{EnableDatagrams: true}

// listen opens a port on loopback, with a certificate that it makes. It returns what a client needs to trust that one, and no other.
func listen() (*quic.Listener, *tls.Config, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	own := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, NextProtos: []string{protocol}}
	listener, err := quic.ListenAddr("127.0.0.1:0", own, datagrams)
	return listener, &tls.Config{RootCAs: trusted, NextProtos: []string{protocol}}, err
}

// Weather makes loopback as bad as a real line, in each direction.
type weather struct {
	loss  float64
	delay time.Duration // on average; it varies by half, which reorders packets
}

// A line is one end of a connection. Neither sending nor receiving ever holds up the game.
type line struct {
	conn *quic.Conn
	weather
	inbox chan []byte
}

func newLine(conn *quic.Conn, w weather) *line {
	l := &line{conn, w, make(chan []byte, 256)}
	go func() {
		for {
			datagram, err := conn.ReceiveDatagram(context.Background()) // which ends with the connection
			if err != nil {
				return
			}
			select {
			case l.inbox <- datagram:
			default: // the game is behind, and this is one more loss
			}
		}
	}()
	return l
}

func (l *line) send(datagram []byte) {
	if random.Float64() < l.loss {
		return
	}
	datagram = slices.Clone(datagram)
	time.AfterFunc(l.delay/2+random.N(l.delay+1), func() { _ = l.conn.SendDatagram(datagram) }) // a failure is a loss like any other
}

// received yields the datagrams that are waiting.
func (l *line) received(yield func([]byte) bool) {
	for range len(l.inbox) {
		if !yield(<-l.inbox) {
			return
		}
	}
}

func (l *line) closed() bool { return l.conn.Context().Err() != nil }

func (l *line) close() { _ = l.conn.CloseWithError(0, "") }
