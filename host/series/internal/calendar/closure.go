package calendar

import (
	"maps"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// coincidence is the highest chance, for gaps that fall at random, of finding a closure.
const coincidence = 0.05

// Closure is the times of every week at which a series has no points, or only by exception. Each span is in seconds
// from Monday at 00:00, with its end excluded.
type Closure [][2]int

// Has reports whether the series is closed at a time.
func (c Closure) Has(t time.Time) bool {
	at := secondOfWeek(t)
	return slices.ContainsFunc(c, func(span [2]int) bool { return span[0] <= at && at < span[1] })
}

// points counts those of a step that are closed between two seconds of the week.
func (c Closure) points(step float64, from, to int) (count float64) {
	for _, span := range c {
		count += math.Ceil(float64(max(min(span[1], to)-max(span[0], from), 0)) / step)
	}
	return count
}

func secondOfWeek(t time.Time) int {
	hour, minute, second := t.Clock()
	return (int(t.Weekday())+6)%7*day + hour*3600 + minute*60 + second
}

// DividesDay reports whether a step is a whole number of seconds that falls on the same times each day.
func DividesDay(step float64) bool {
	return step >= 1 && step == math.Trunc(step) && math.Mod(day, step) == 0
}

// tally counts the times that fall on one place in the day or the week.
type tally struct {
	times, present int
	running        int  // of the latest times, those in a row that are present
	regular        bool // some slot of the week in it has points more often than by exception
}

// exceptional is the number of weeks in which one point may fall at a closed time.
const exceptional = 8

// FindClosure takes evenly spaced times, step seconds apart, and which of them the data has. It
// returns the hours of the day, the weekdays and the hours of a weekday that occur never or by exception,
// where chance would not explain that. The first time that the data has is open.
func FindClosure(times []time.Time, present []bool, step float64) Closure {
	if !DividesDay(step) || !slices.Contains(present, false) {
		return nil
	}
	slot := int(step)
	slots, first := map[int]tally{}, secondOfWeek(times[max(slices.Index(present, true), 0)])/slot*slot
	for i, t := range times {
		at := secondOfWeek(t) / slot * slot
		count := slots[at]
		if count.times++; present[i] {
			count.present, count.running = count.present+1, count.running+1
		} else {
			count.running = 0
		}
		slots[at] = count
	}
	// Missing points are gaps at the rate seen in the slots that do occur.
	gaps, open := 1.0, 2.0
	for _, count := range slots {
		if count.present > 0 {
			gaps, open = gaps+float64(count.times-count.present), open+float64(count.times)
		}
	}
	// Nothing is an exception where most points are missing, or in a slot that has lately opened.
	for at, count := range slots {
		count.regular = count.present > 0 &&
			(exceptional*count.present > count.times || 2*gaps > open || count.running > 1 || at == first)
		slots[at] = count
	}
	closed := map[int]bool{}
	// An outage takes a run of points with it, so a place must be absent on separate days or weeks.
	for _, view := range []struct {
		place    func(at int) int
		perVisit int // points in one visit to a place
	}{
		{func(at int) int { return at % day }, 1},
		{func(at int) int { return at / day }, day / slot},
		{func(at int) int { return at }, 1},
	} {
		places := map[int]tally{}
		for at, count := range slots {
			if sum := places[view.place(at)]; !closed[at] || view.perVisit > 1 {
				places[view.place(at)] = tally{
					times:   sum.times + count.times,
					present: sum.present + count.present,
					regular: sum.regular || count.regular,
				}
			}
		}
		for at := 0; at < week; at += slot {
			count := places[view.place(at)]
			chance := distuv.Binomial{N: float64(count.times), P: 1 - gaps/open}
			judged := !count.regular && count.times >= 2*view.perVisit
			if judged && float64(len(places))*chance.CDF(float64(count.present)) < coincidence {
				closed[at] = true
			}
		}
	}
	var c Closure
	for _, at := range slices.Sorted(maps.Keys(closed)) {
		if last := len(c) - 1; last >= 0 && c[last][1] == at {
			c[last][1] += slot
		} else {
			c = append(c, [2]int{at, at + slot})
		}
	}
	return c
}
