package game

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/entities/entities/examples/netplay/line"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/reflectq/spatial"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

const (
	// MaxPlayers is how many may be connected at a time.
	MaxPlayers = 256
	// MaxChat is the most letters in a line of chat.
	MaxChat = 120

	// packetsPerTick is all the congestion control there is: what does not fit waits for the next tick.
	packetsPerTick = 2
	chatInterval   = 30  // ticks
	patience       = 600 // ticks without an ack, after which a connection is dropped
)

// A Server plays the game, and has the last word on it.
type Server struct {
	// IsFrozen has the game stand still, while packets go on.
	IsFrozen bool

	w         *store.World
	replica   *replica.Server
	positions *replica.History[Position]
	places    *spatial.Index // as of the last tick's end
	score     store.Ref[Score]
	guests    []*guest
	joined    int

	sight  []store.ID
	teams  [2][]store.ID
	packet []byte
}

// A guest is one connection.
type guest struct {
	*line.Line
	peer             *replica.Peer
	player           store.Ref[Player]
	heardAt, spokeAt uint64
}

// NewServer returns one without players.
func NewServer() *Server {
	w := newWorld()
	s := &Server{w: w, replica: replica.NewServer(w, messages), packet: make([]byte, line.MaxPacket)}
	s.positions = replica.Remember[Position](s.replica, remembered)
	s.places = spatial.New(w, func(p *Position) spatial.Box { return spatial.Point(float64(p.X), float64(p.Y)) })
	s.score = store.Spawn(w, Score{})
	return s
}

// Ticks returns how many have been played.
func (s *Server) Ticks() uint64 { return s.replica.Tick() }

// Join adds a player to the smaller team, or closes the line if the game is full.
func (s *Server) Join(l *line.Line) {
	if len(s.guests) == MaxPlayers {
		l.Close()
		return
	}
	lead := 0 // of the first team, in players
	for p := range store.EachEntity[Player](s.w) {
		lead += 1 - 2*p.Team
	}
	s.joined++
	g := &guest{Line: l, peer: s.replica.Join(), heardAt: s.Ticks()}
	s.spawn(g, "Player "+strconv.Itoa(s.joined), min(max(lead, 0), 1))
	// snippet: priority
	g.peer.Prioritize(func(id store.ID) float32 {
		if at := reflectq.Get[Position](s.w, id); at != nil {
			return 1 / (1 + at.distance(g.player.Get(s.w).Position))
		}
		return 1
	})
	// snippet: end
	s.guests = append(s.guests, g)
}

func (s *Server) spawn(g *guest, name string, team int) {
	at := Position{20 + 16*float32(team) + 4*rand.Float32(), 15 + 6*rand.Float32()}
	g.player = store.Spawn(s.w, Player{Position: at, Name: name, Team: team, Health: FullHealth})
}

// Tick plays one.
func (s *Server) Tick() error {
	for _, g := range s.guests {
		s.hear(g)
	}
	if !s.IsFrozen {
		s.guests = slices.DeleteFunc(s.guests, s.hasLeft)
		for _, g := range s.guests {
			s.play(g)
			s.chat(g)
		}
		s.burnFuses()
	}
	s.w.Flush()
	s.places.Update()
	if err := s.replica.Update(); err != nil { // once, for all peers
		return err
	}
	s.teams = [...][]store.ID{s.teams[0][:0], s.teams[1][:0]}
	for p := range store.EachEntity[Player](s.w) {
		s.teams[p.Team] = append(s.teams[p.Team], p.ID)
	}
	for _, g := range s.guests {
		s.serve(g)
	}
	return nil
}

// hear takes a guest's acks. One that the connection cannot go on from ends that, and nothing else.
func (s *Server) hear(g *guest) {
	for ack := range g.Received {
		switch err := g.peer.Ack(ack); {
		case err == nil:
			g.heardAt = s.Ticks()
		case !errors.Is(err, replica.ErrDamaged) && !errors.Is(err, replica.ErrOtherPeer):
			g.Close()
		}
	}
	if s.Ticks() > g.heardAt+patience {
		g.Close()
	}
}

func (s *Server) hasLeft(g *guest) bool {
	if !g.IsClosed() {
		return false
	}
	g.peer.Leave()
	s.w.Despawn(g.player.ID())
	return true
}

func (s *Server) chat(g *guest) {
	for message := range g.peer.Messages() {
		said, isChat := message.(Chat)
		if isChat && utf8.RuneCountInString(said.Text) <= MaxChat && s.Ticks() >= g.spokeAt+chatInterval {
			g.spokeAt = s.Ticks()
			s.announce(Chat{From: g.player.Get(s.w).Name, Text: said.Text})
		}
	}
}

// announce drops a guest that is too far behind to take a message.
func (s *Server) announce(message any) {
	for _, g := range s.guests {
		if g.peer.Send(message) != nil {
			g.Close()
		}
	}
}

func (s *Server) serve(g *guest) {
	if s.Ticks()%30 == 0 {
		_ = g.peer.SendUnreliable(g.peer.Stats()) // the next will do as well
	}
	// snippet: serve
	p := g.player.Get(s.w)
	s.sight = s.appendSight(s.sight[:0], p)
	g.peer.See(s.sight)
	g.peer.Own(p.ID)
	g.peer.Reveal("team", s.teams[p.Team])
	for range packetsPerTick {
		if n := g.peer.Next(s.packet); n > 0 {
			g.Send(s.packet[:n])
		}
	}
	// snippet: end
}

// appendSight appends what a player sees: the score, its team, and whatever is near.
func (s *Server) appendSight(list []store.ID, p *Player) []store.ID {
	list = append(list, s.score.ID())
	list = append(list, s.teams[p.Team]...)
	for near := range s.places.Within(float64(p.X), float64(p.Y), Sight) {
		list = append(list, near.ID)
	}
	return list
}
