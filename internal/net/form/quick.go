package form

import (
	"encoding/binary"
	"math"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// Most leaves are plain numbers and strings. The three loops here handle a run of those without a call for each, in a third
// of the time (benchmark Tick). Each stops at any other leaf, or at any doubt, and leaves that one to the general code.

// A quickKind is what such a leaf is.
type quickKind uint8

const (
	notQuick quickKind = iota
	quickFloat32
	quickFloat64
	quickInt32
	quickInt64
	quickUint32
	quickString
)

func quickKindOf(l *leaf) quickKind {
	type kindAndSize struct {
		kind plan.Kind
		size uintptr
	}
	switch {
	case l.private || l.sidecar || l.step != 0:
		return notQuick
	case l.Kind == plan.String:
		return quickString
	}
	return map[kindAndSize]quickKind{
		{plan.Float32, 4}: quickFloat32, {plan.Float64, 8}: quickFloat64, {plan.Int, 4}: quickInt32, {plan.Int, 8}: quickInt64, {plan.Uint, 4}: quickUint32,
	}[kindAndSize{l.Kind, l.Size}]
}

// appendQuick returns the leaves that it has left.
func appendQuick(b []byte, leaves []leaf, at parts) ([]byte, []leaf) {
	for i := range leaves {
		switch l := &leaves[i]; l.quick {
		case quickFloat32:
			b = binary.LittleEndian.AppendUint32(b, plan.StoredBits32(*mem.As[float32](at.at(l))))
		case quickFloat64:
			b = binary.LittleEndian.AppendUint64(b, plan.StoredBits64(*mem.As[float64](at.at(l))))
		case quickInt32:
			b = binary.AppendVarint(b, int64(*mem.As[int32](at.at(l))))
		case quickInt64:
			b = binary.AppendVarint(b, *mem.As[int64](at.at(l)))
		case quickUint32:
			b = binary.AppendUvarint(b, uint64(*mem.As[uint32](at.at(l))))
		case quickString:
			text := *mem.As[string](at.at(l))
			b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
		default:
			return b, leaves[i:]
		}
	}
	return b, nil
}

// checkQuick returns the bytes and the leaves that it has left.
func checkQuick(data []byte, leaves []leaf) ([]byte, []leaf) {
	for i := range leaves {
		size := uint64(0)
		switch kind := leaves[i].quick; kind {
		case notQuick:
		case quickFloat32:
			size = 4
		case quickFloat64:
			size = 8
		default:
			switch n, length := binary.Uvarint(data); {
			case length <= 0, n > math.MaxUint32 && kind != quickInt64:
			case kind == quickString:
				size = uint64(length) + n
			default:
				size = uint64(length)
			}
		}
		if size == 0 || size > uint64(len(data)) {
			return data, leaves[i:]
		}
		data = data[size:]
	}
	return data, nil
}

// readQuick reads what Check has passed, and returns the bytes and the leaves that it has left.
func readQuick(data []byte, leaves []leaf, at parts) ([]byte, []leaf) {
	for i := range leaves {
		l := &leaves[i]
		switch l.quick {
		case notQuick:
			return data, leaves[i:]
		case quickFloat32:
			*mem.As[uint32](at.at(l)), data = binary.LittleEndian.Uint32(data), data[4:]
			continue
		case quickFloat64:
			*mem.As[uint64](at.at(l)), data = binary.LittleEndian.Uint64(data), data[8:]
			continue
		}
		n, length := binary.Uvarint(data)
		switch data = data[length:]; l.quick {
		case quickInt32:
			*mem.As[int32](at.at(l)) = int32(n>>1) ^ -int32(n&1)
		case quickInt64:
			*mem.As[int64](at.at(l)) = int64(n>>1) ^ -int64(n&1)
		case quickUint32:
			*mem.As[uint32](at.at(l)) = uint32(n)
		default:
			if text := mem.As[string](at.at(l)); *text != string(data[:n]) {
				*text = string(data[:n])
			}
			data = data[n:]
		}
	}
	return data, nil
}
