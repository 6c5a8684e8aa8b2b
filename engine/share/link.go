package share

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/boardsmith-dev/boardsmith/internal/lazy"
)

// MaxLinkBytes is the most that a link may hold once it is decompressed.
const MaxLinkBytes = 4 << 20

const linkVersion = 1

// The ways in which a link fails. Their text is meant for users.
var (
	ErrNoLink   = errors.New("this is not a Boardsmith link, which has #v1. after the page's address")
	ErrCutOff   = errors.New("the link is cut off; copy it again, up to its last character")
	ErrDamaged  = errors.New("the link is damaged; ask for it again")
	ErrTooLarge = errors.New("the link holds more than 4 MiB, the limit for a link; send the files instead")
	ErrNewer    = errors.New("the link was made by a newer version of Boardsmith; update to open it")
)

// Link returns the address of the page at base with the workspace in its
// fragment. With an empty base it returns the fragment alone.
func Link(base string, w Workspace) (string, error) {
	payload := marshal(w)
	if len(payload) > MaxLinkBytes {
		return "", ErrTooLarge
	}
	var packed bytes.Buffer
	zw, err := zlib.NewWriterLevelDict(&packed, zlib.BestCompression, closestDictionary(string(payload)))
	if err != nil {
		return "", err
	}
	_, err = zw.Write(payload)
	if err := errors.Join(err, zw.Close()); err != nil {
		return "", err
	}
	base, _, _ = strings.Cut(base, "#")
	return base + "#v" + strconv.Itoa(linkVersion) + "." + base64.RawURLEncoding.EncodeToString(packed.Bytes()), nil
}

// Open reads a link, or its fragment alone. It forgives what mail and chat
// programs do to one: line breaks, a reply's quote marks, percent escapes,
// and whatever they put before or after it. The error is one of this package's.
func Open(link string) (Workspace, error) {
	data, err := linkData(link)
	if err != nil {
		return Workspace{}, err
	}
	// The stream marks its own end and has a checksum, so what follows is never read.
	after := strings.TrimLeft(data, base64Letters)
	data = data[:len(data)-len(after)]
	// A last character that stands alone holds no whole byte.
	if len(data)%4 == 1 {
		data = data[:len(data)-1]
	}
	packed, err := base64.RawURLEncoding.DecodeString(data)
	if err != nil {
		return Workspace{}, ErrDamaged
	}
	payload, err := inflate(packed)
	// A stream that stops at a character which ends no link is broken, not short.
	if errors.Is(err, ErrCutOff) && after != "" && strings.IndexAny(after, linkEnders) != 0 {
		err = ErrDamaged
	}
	if err != nil {
		return Workspace{}, err
	}
	return unmarshal(payload)
}

const (
	base64Letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	// linkEnders start what is usually put after a link.
	linkEnders = "=.,;:!?&#|)]}\"'`…”’"
)

// linkStart matches a link that has a line to itself, or one too long to be
// anything else, whatever follows it.
var linkStart = lazy.Regexp(`^\S*(#|%23)v\d+\.([\w%-]*[>)\]"'.]*(\n|\r|$)|[\w-]{32})`)

// IsLink reports whether text is a link, even a damaged one, rather than the
// name or content of a file.
func IsLink(text string) bool {
	// The test for a key tells a link from a profile under a comment such as "#v1.0".
	return linkStart().MatchString(strings.TrimSpace(text)) && !strings.Contains(text, ": ")
}

// linkData returns all that follows the label of a link of our version.
func linkData(link string) (string, error) {
	if len(link) > 2*MaxLinkBytes {
		return "", ErrTooLarge
	}
	link = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '<' || r == '>' {
			return -1
		}
		return r
	}, unescape(link))
	// Some programs add a fragment of their own after ours.
	for end := len(link); end >= 0; {
		mark := strings.LastIndexByte(link[:end], '#')
		fragment := link[mark+1 : end]
		label, _, _ := strings.Cut(fragment, ".")
		if digits, labelled := strings.CutPrefix(label, "v"); labelled {
			switch version, err := strconv.ParseUint(digits, 10, 32); {
			case fragment == "v":
				return "", ErrCutOff
			case err == nil && version > linkVersion:
				return "", ErrNewer
			case version == linkVersion:
				return strings.TrimPrefix(fragment[len(label):], "."), nil
			}
		}
		end = mark
	}
	return "", ErrNoLink
}

// unescape undoes percent escapes, and keeps a percent sign that starts none.
func unescape(text string) string {
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := [1]byte{text[i]}
		if c[0] == '%' && i+2 < len(text) {
			if _, err := hex.Decode(c[:], []byte(text[i+1:i+3])); err == nil {
				i += 2
			}
		}
		plain = append(plain, c[0])
	}
	return string(plain)
}

func inflate(packed []byte) ([]byte, error) {
	const headerBytes = 6 // zlib's two, and the dictionary's checksum
	if len(packed) < headerBytes {
		return nil, ErrCutOff
	}
	zr, err := zlib.NewReaderDict(bytes.NewReader(packed), dictionaryWithChecksum(packed[2:headerBytes]))
	if err != nil {
		return nil, ErrDamaged
	}
	payload, err := io.ReadAll(io.LimitReader(zr, MaxLinkBytes+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, ErrCutOff
	case err != nil:
		return nil, ErrDamaged
	case len(payload) > MaxLinkBytes:
		return nil, ErrTooLarge
	}
	return payload, nil
}
