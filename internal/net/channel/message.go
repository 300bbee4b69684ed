package channel

const (
	// MaxMessage is the largest size of a message, in bytes.
	MaxMessage = 64 << 10
	// MaxBacklog bounds the total bytes of the messages that have been sent but not yet read.
	MaxBacklog = 1 << 20
	// messageBytes is the overhead that each message counts towards MaxBacklog, on top of its data.
	messageBytes = 32
)

// The first byte of a parcel is its kind. This package uses the first two kinds, for messages.
const (
	reliableParcel = iota
	unreliableParcel
	// FirstOwnParcel is the first kind that users of this package may define for themselves.
	FirstOwnParcel
)
