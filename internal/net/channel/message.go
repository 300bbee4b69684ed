package channel

const (
	// MaxMessage is the most bytes in a message.
	MaxMessage = 64 << 10
	// MaxBacklog bounds the messages that have been sent, but not read.
	MaxBacklog = 1 << 20
	// messageBytes is what a message counts for besides its data.
	messageBytes = 32
)

// The kinds of parcel that hold a message, which are its first byte. A user of the channel has the others.
const (
	reliableParcel = iota
	unreliableParcel
	// FirstOwnParcel is the first kind that is left to the user.
	FirstOwnParcel
)
