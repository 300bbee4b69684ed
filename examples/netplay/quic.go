package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"net"
	"time"

	"github.com/quic-go/quic-go"
)

const protocol = "entities-netplay"

var datagrams = &quic.Config{EnableDatagrams: true}

// listen opens a port on loopback, with a certificate that it makes. It returns what a client needs to trust that one,
// and no other.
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
	own := &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}},
		NextProtos:   []string{protocol},
	}
	listener, err := quic.ListenAddr("127.0.0.1:0", own, datagrams)
	return listener, &tls.Config{RootCAs: trusted, NextProtos: []string{protocol}}, err
}

// datagramConn is a line.Conn over QUIC.
type datagramConn struct{ conn *quic.Conn }

func (c datagramConn) Read(ctx context.Context) ([]byte, error) { return c.conn.ReceiveDatagram(ctx) }

// Write blocks while QUIC has its fill of datagrams. The line then loses what does not fit its own queue.
func (c datagramConn) Write(_ context.Context, packet []byte) error {
	return c.conn.SendDatagram(packet)
}

func (c datagramConn) Close() { _ = c.conn.CloseWithError(0, "") } // there is nobody to tell of a failure
