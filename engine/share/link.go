package share

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"
	"unicode"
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
// brackets around it and a full stop after it. The error is one of this package's.
func Open(link string) (Workspace, error) {
	data, err := linkData(link)
	if err != nil {
		return Workspace{}, err
	}
	// A last character that stands alone holds no whole byte.
	if len(data)%4 == 1 {
		data = data[:len(data)-1]
	}
	packed, err := base64.RawURLEncoding.DecodeString(data)
	if err != nil {
		return Workspace{}, ErrDamaged
	}
	payload, err := inflate(packed)
	if err != nil {
		return Workspace{}, err
	}
	return unmarshal(payload)
}

// linkData returns the base64url part of a link of our version.
func linkData(link string) (string, error) {
	if len(link) > 2*MaxLinkBytes {
		return "", ErrTooLarge
	}
	if plain, err := url.PathUnescape(link); err == nil {
		link = plain
	}
	link = strings.Join(strings.FieldsFunc(link, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '<' || r == '>'
	}), "")
	link = link[strings.LastIndexByte(link, '#')+1:]
	label, data, _ := strings.Cut(link, ".")
	digits, labelled := strings.CutPrefix(label, "v")
	version, err := strconv.ParseUint(digits, 10, 32)
	switch {
	case link == "v":
		return "", ErrCutOff
	case !labelled || err != nil || version == 0:
		return "", ErrNoLink
	case version > linkVersion:
		return "", ErrNewer
	}
	return strings.TrimRight(data, `=.,;:!?)]"'…`+"`"), nil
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
