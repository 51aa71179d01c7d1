// Package route routes a permutation through a fat tree, so that no two
// requests share a link in one direction.
package route

import (
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/hopmill/hopmill/internal/arr"
	"github.com/hopmill/hopmill/internal/intern"
	"github.com/hopmill/hopmill/internal/mem"
	"github.com/hopmill/hopmill/kernels/edgecolor"
)

// Network is a fat tree with Radix^Height ports.
//
// Port p is on switch p/Radix. Each switch has Radix up-links, and up-link c
// enters sub-network c, which is one level lower in height, at port p/Radix. A
// network of height 1 is one switch.
type Network struct {
	Radix, Height int
}

// The limits of a network, and of one call.
const (
	MaxPorts    = 1 << 40
	MaxHeight   = 40
	MaxRequests = edgecolor.MaxEdges
)

// Ports returns the number of ports, or an error if there is no such network within the limits.
func (n Network) Ports() (int64, error) {
	if n.Radix < 1 {
		return 0, fmt.Errorf("the radix is %d, below 1", n.Radix)
	}
	if n.Height < 1 || n.Height > MaxHeight {
		return 0, fmt.Errorf("the height is %d, outside 1 to %d", n.Height, MaxHeight)
	}
	ports := int64(1)
	for range n.Height {
		if int64(n.Radix) > MaxPorts/ports {
			return 0, fmt.Errorf("radix %d and height %d give more than 2^40 ports", n.Radix, n.Height)
		}
		ports *= int64(n.Radix)
	}
	return ports, nil
}

// Permutation routes a request from each port src[i] to port dst[i], which are
// int32 or int64. A port is the source of at most one, and the destination of
// at most one. It returns, for each of the Height-1 levels from the ports up,
// the up-link that each request takes, as int32. A request goes to the top, and
// comes down through the same sub-networks.
//
// At each level the requests are edges between switches, and their colors from
// [edgecolor.Edges] are the up-links. All sub-networks of a level are colored
// as one graph, of only the switches in use, so idle ports cost nothing: m
// requests take O(Height × m log m) time.
func Permutation(n Network, src, dst arrow.Array) ([]arrow.Array, error) {
	ports, err := check(n, src, dst)
	if err != nil {
		return nil, fmt.Errorf("route: %w", err)
	}
	up, down := newSide(src), newSide(dst)
	links := make([]arrow.Array, n.Height-1)
	for level := range links {
		from, to := up.switches(int64(n.Radix)), down.switches(int64(n.Radix))
		c, err := edgecolor.Edges(int64(max(len(up.inUse.Keys()), len(down.inUse.Keys()))), from, to)
		if err != nil {
			return nil, fmt.Errorf("route: %w", err)
		}
		links[level] = c.Colors
		up.climb(arr.Values[int32](c.Colors), ports/int64(n.Radix))
		down.climb(arr.Values[int32](c.Colors), ports/int64(n.Radix))
	}
	return links, nil
}

// side follows the requests from one of their ends. Each is at a number of
// Height digits: the up-links so far, and then its port in that sub-network.
type side struct {
	at      []int64
	inUse   intern.Ints[int64]
	numbers []int32
}

func newSide(ports arrow.Array) *side {
	return &side{at: mem.Append(nil, arr.Int64s(ports)), numbers: mem.Make[int32](ports.Len())}
}

// switches moves each request to its switch, and numbers those.
func (s *side) switches(radix int64) arrow.Array {
	for i := range s.at {
		s.at[i] /= radix
	}
	s.inUse.Reset()
	s.inUse.Add(s.numbers, s.at)
	return arr.Of(s.numbers)
}

func (s *side) climb(links []int32, switches int64) {
	for i, link := range links {
		s.at[i] += int64(link) * switches
	}
}

// PortError is a port that is out of range, or that two requests use.
type PortError struct {
	// End is "source" or "destination".
	End  string
	Port int64
	// Request is the position of the request.
	Request int64
	// Twice says that the request at Earlier uses the port too. Otherwise the port is not one of the network's Ports.
	Twice          bool
	Earlier, Ports int64
}

func (e *PortError) Error() string {
	if !e.Twice {
		return fmt.Sprintf("request %d: %s port %d is outside 0 to %d", e.Request, e.End, e.Port, e.Ports-1)
	}
	return fmt.Sprintf("%s port %d is used twice, by requests %d and %d", e.End, e.Port, e.Earlier, e.Request)
}

func check(n Network, src, dst arrow.Array) (int64, error) {
	ports, err := n.Ports()
	switch err := errors.Join(err, arr.CheckInts("src", src), arr.CheckInts("dst", dst)); {
	case err != nil:
		return 0, err
	case dst.Len() != src.Len():
		return 0, fmt.Errorf("dst has %d values, not %d", dst.Len(), src.Len())
	case src.Len() > MaxRequests:
		return 0, fmt.Errorf("there are %d requests, more than %d", src.Len(), MaxRequests)
	}
	if err := checkPorts("source", arr.Int64s(src), ports); err != nil {
		return 0, err
	}
	return ports, checkPorts("destination", arr.Int64s(dst), ports)
}

func checkPorts(end string, used []int64, ports int64) error {
	var seen intern.Ints[int64]
	first := mem.Make[int32](len(used))
	seen.Add(first, used)
	for i, port := range used {
		if port < 0 || port >= ports {
			return &PortError{End: end, Port: port, Request: int64(i), Ports: ports}
		}
		if int(first[i]) != i {
			return &PortError{End: end, Port: port, Request: int64(i), Twice: true, Earlier: int64(first[i]), Ports: ports}
		}
	}
	return nil
}
