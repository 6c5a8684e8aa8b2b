// Command flows leaves and re-enters functions in every way that Go can, from
// within loops of every shape, and prints what it worked out.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"time"
)

var pauses int

// pause suspends the goroutine, so that its callers resume through their tables.
//
//go:noinline
func pause(n int) int {
	switch pauses++; {
	case pauses%97 == 0:
		runtime.GC()
	case pauses%31 == 0:
		time.Sleep(time.Microsecond)
	default:
		runtime.Gosched()
	}
	return n
}

func nested(n int) (sum int) {
outer:
	for i := range n {
		sum += pause(i)
		for j := 0; pause(j) < n; j++ {
			for k := j; k > 0; k-- {
				switch (i + pause(j*k)) % 7 {
				case 0:
					continue outer
				case 3:
					continue
				case 5:
					if sum > 900 {
						break outer
					}
				}
				sum += k
			}
			sum ^= pause(j)
		}
	}
	return sum
}

// tangled has loops that overlap, and one with two ways in.
func tangled(n int) (trail int) {
	if n%2 == 1 {
		goto second
	}
first:
	trail = trail*3%1009 + pause(1)
second:
	trail = trail*5%1009 + pause(2)
	if n--; n%3 == 1 {
		goto first
	}
	trail += pause(n)
	if n > 0 {
		goto second
	}
	return trail
}

// deep outgrows its stack in the middle of a loop.
func deep(n int) (sum int) {
	var frame [40]int
	for i := range frame {
		if frame[i] = i * n; i == 20 && n > 0 {
			sum += deep(n - 1)
		}
	}
	return sum + frame[n%len(frame)]
}

func recovers(n int) (log []string) {
	defer func() { log = append(log, fmt.Sprint(recover())) }()
	var nowhere *int
	for i := 0; ; i++ {
		defer func() { log = append(log, fmt.Sprint(pause(i))) }()
		switch {
		case i < n:
		case n == 2:
			log[i] = "out of range"
		case n == 3:
			*nowhere = i
		default:
			panic(i)
		}
	}
}

// recoversOnce has a defer that the compiler writes out in place, and so a call of deferreturn that nothing jumps to.
func recoversOnce(n int) (sum int) {
	defer func() { sum += pause(len(fmt.Sprint(recover()))) }()
	for i := range 8 {
		sum += 840 / pause(n-i)
	}
	return sum
}

// recoversInRange defers from the body of a loop over a function.
func recoversInRange(n int) (sum int) {
	for range 2 {
		for square := range squares {
			defer func() { sum += pause(square) + len(fmt.Sprint(recover())) }()
			if square > 30 {
				break
			}
			sum += 840 / (n - square)
		}
	}
	return sum
}

// exits ends a goroutine from within a loop.
func exits(n int) int {
	done := make(chan int)
	go func() {
		sum := 0
		defer func() { done <- pause(sum) }()
		for i := 0; ; i++ {
			if sum += pause(i); i == n {
				runtime.Goexit()
			}
		}
	}()
	return <-done
}

func squares(yield func(int) bool) {
	for i := 0; yield(pause(i) * i); i++ {
	}
}

func relay(workers int) (sum int) {
	var group sync.WaitGroup
	values, done := make(chan int), make(chan struct{})
	for w := range workers {
		group.Go(func() {
			for square := range squares {
				if square > 200 {
					return
				}
				values <- square * w
			}
		})
	}
	go func() { group.Wait(); close(done) }()
	for {
		select {
		case v := <-values:
			sum += v
		case <-done:
			return sum
		}
	}
}

//go:noinline
func widths(a int8, b uint16, c int32, d uint64, e float32, f float64) string {
	slots := [...]uint64{uint64(a), uint64(b), uint64(c), d, uint64(uint32(d)), uint64(e * 8), uint64(f * 8)}
	return fmt.Sprint(slots, d>>32 == 0, uint32(d) == 0)
}

func main() {
	for n := range 12 {
		fmt.Println(nested(n), tangled(n), deep(n*150), recovers(n), recoversOnce(n), recoversInRange(n), exits(n), relay(n))
	}
	fmt.Println(widths(-3, 65535, -1<<31, 1<<63, 1.5, 2.25))
}
