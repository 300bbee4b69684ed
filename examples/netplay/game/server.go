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
	name             string
	team             int
	player           store.Ref[Player] // which is dead until the tick returnsAt
	eye              Position          // where the player is, or died
	heardAt, spokeAt uint64
	returnsAt        uint64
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
	for _, g := range s.guests {
		lead += 1 - 2*g.team
	}
	s.joined++
	g := &guest{Line: l, peer: s.replica.Join(), heardAt: s.Ticks()}
	g.name = "Player " + strconv.Itoa(s.joined)
	g.team = min(max(lead, 0), 1)
	s.spawn(g)
	g.peer.Prioritize(func(id store.ID) float32 {
		if at := reflectq.Get[Position](s.w, id); at != nil {
			return 1 / (1 + at.distance(g.eye))
		}
		return 1
	})
	s.guests = append(s.guests, g)
}

func (s *Server) spawn(g *guest) {
	g.eye = Position{20 + 16*float32(g.team) + 4*rand.Float32(), 15 + 6*rand.Float32()}
	g.player = store.Spawn(s.w, Player{Position: g.eye, Name: g.name, Team: g.team, Grace: graceTime, Health: FullHealth})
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

// chat passes on one line in each chatInterval. The others stay unread until it is their turn.
func (s *Server) chat(g *guest) {
	if s.Ticks() < g.spokeAt+chatInterval {
		return
	}
	for message := range g.peer.Messages() {
		if said, isChat := message.(Chat); isChat && utf8.RuneCountInString(said.Text) <= MaxChat {
			g.spokeAt = s.Ticks()
			s.announce(Chat{From: g.name, Text: said.Text})
			return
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

// show sends an effect to the guests that see its place, but for one.
func (s *Server) show(effect any, at Position, except *guest) {
	for _, g := range s.guests {
		if g != except && g.eye.distance(at) <= Sight {
			_ = g.peer.SendUnreliable(effect) // the game does not depend on it
		}
	}
}

func (s *Server) serve(g *guest) {
	if s.Ticks()%30 == 0 {
		_ = g.peer.SendUnreliable(g.peer.Stats()) // the next will do as well
	}
	// snippet: serve
	s.sight = s.appendSight(s.sight[:0], g)
	g.peer.See(s.sight)
	g.peer.Own(g.player.ID())
	g.peer.Reveal("team", s.teams[g.team])
	for range packetsPerTick {
		if n := g.peer.Next(s.packet); n > 0 {
			g.Send(s.packet[:n])
		}
	}
	// snippet: end
}

// appendSight appends what a guest sees: the score, its team, and whatever is near.
func (s *Server) appendSight(list []store.ID, g *guest) []store.ID {
	list = append(list, s.score.ID())
	list = append(list, s.teams[g.team]...)
	for near := range s.places.Within(float64(g.eye.X), float64(g.eye.Y), Sight) {
		list = append(list, near.ID)
	}
	return list
}
