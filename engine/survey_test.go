package engine_test

import (
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/boardsmith-dev/boardsmith/engine"
	"github.com/boardsmith-dev/boardsmith/engine/nvml"
)

// getterName matches the methods that only read. GetID and the like, which have
// no return code, are not NVML calls.
var getterName = regexp.MustCompile(`^(Device|System|Unit|VgpuType|Gpm|WorkloadPowerProfile)?(Get|Query|Is|On|Validate|Read)`)

var returnType = reflect.TypeFor[nvml.Return]()

// nvmlCalls yields a handle's methods that end in a return code.
func nvmlCalls(handle reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for method, bound := range handle.Methods() {
			if t := method.Type; t.NumOut() > 0 && t.Out(t.NumOut()-1) == returnType && !yield(method.Name, bound) {
				return
			}
		}
	}
}

// argumentLists returns every combination of likely arguments for a method.
func argumentLists(method reflect.Type, numbers []int64, peer *engine.Device) [][]reflect.Value {
	lists := [][]reflect.Value{nil}
	for in := range method.Ins() {
		var longer [][]reflect.Value
		for _, value := range likelyValues(in, numbers, peer) {
			for _, list := range lists {
				longer = append(longer, append(slices.Clone(list), value))
			}
		}
		lists = longer
	}
	return lists
}

func likelyValues(t reflect.Type, numbers []int64, peer *engine.Device) (values []reflect.Value) {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeOf(peer):
		return []reflect.Value{reflect.ValueOf(peer)}
	case zero.CanInt() || zero.CanUint():
		for _, number := range numbers {
			values = append(values, reflect.ValueOf(number).Convert(t))
		}
		return values
	case t.Kind() != reflect.Pointer || isHandle(t):
		return []reflect.Value{zero}
	}
	values = append(values, reflect.New(t.Elem()))
	if _, has := t.Elem().FieldByName("Id"); has {
		values = append(values, reflect.New(t.Elem()))
		values[1].Elem().FieldByName("Id").SetUint(1)
	}
	return values
}

// isHandle reports whether a type is one of the engine's own, with calls to make.
func isHandle(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		return t.Elem().PkgPath() == reflect.TypeFor[engine.Node]().PkgPath()
	}
	return t == reflect.TypeFor[engine.VgpuTypeId]() || t == reflect.TypeFor[engine.VgpuInstance]()
}

// survey is everything that a node answers, through every handle that it gives out.
type survey struct {
	answers []any
	handles []any
	peer    *engine.Device
}

// differs reports whether the answers so far depart from a baseline, if there is one.
func (s *survey) differs(baseline []any) bool {
	return baseline != nil && !slices.Equal(s.answers, baseline[:min(len(s.answers), len(baseline))])
}

// surveyOf asks a node everything, or just enough to see that it departs from baseline.
func surveyOf(r *rig, baseline []any) *survey {
	s := &survey{handles: []any{r.node}}
	count, _ := r.node.DeviceGetCount()
	s.peer, _ = r.node.DeviceGetHandleByIndex(count - 1)
	for asked := 0; asked != len(s.handles) && !s.differs(baseline); asked++ {
		s.ask(s.handles[asked])
	}
	if first, ret := r.node.DeviceGetHandleByIndex(0); ret == nvml.SUCCESS && !s.differs(baseline) {
		s.askInSteps(r, first)
	}
	return s
}

// question is a getter and its arguments, the receiver first.
type question struct {
	getter reflect.Value
	args   []reflect.Value
}

// questionnaires keeps the questions for each type of handle, since finding
// them takes longer than answering them.
var questionnaires sync.Map

func questionsFor(handle reflect.Value) []question {
	if known, ok := questionnaires.Load(handle.Type()); ok {
		return known.([]question)
	}
	var questions []question
	for name, bound := range nvmlCalls(handle) {
		if !getterName.MatchString(name) {
			continue
		}
		method, _ := handle.Type().MethodByName(name)
		// Enough to reach every key, by the number of arguments.
		numbers := []int64{0, 1, 2, 3, 4, 5, 6, 7}[:[]int{0, 8, 2, 5}[bound.Type().NumIn()]]
		for _, args := range argumentLists(bound.Type(), numbers, nil) {
			questions = append(questions, question{method.Func, append([]reflect.Value{{}}, args...)})
		}
	}
	questionnaires.Store(handle.Type(), questions)
	return questions
}

func (s *survey) ask(handle any) {
	var args []reflect.Value
	for _, q := range questionsFor(reflect.ValueOf(handle)) {
		args = append(args[:0], q.args...)
		if args[0] = reflect.ValueOf(handle); len(args) > 1 && args[1].Type() == reflect.TypeOf(s.peer) {
			args[1] = reflect.ValueOf(s.peer)
		}
		for _, result := range q.getter.Call(args) {
			s.note(result)
		}
	}
}

// note keeps a result. A handle is kept as the order in which it was first seen.
func (s *survey) note(result reflect.Value) {
	switch t := result.Type(); {
	case result.CanInt() || result.CanUint():
		s.answers = append(s.answers, result.Interface())
	case isHandle(t) && result.IsZero():
	case isHandle(t):
		at := slices.Index(s.handles, result.Interface())
		if at < 0 {
			at, s.handles = len(s.handles), append(s.handles, result.Interface())
		}
		if numbered, ok := result.Interface().(interface{ GetID() uint32 }); ok {
			at = int(numbered.GetID())
		}
		s.answers = append(s.answers, at)
	case t.Kind() == reflect.Slice && isHandle(t.Elem()):
		for _, item := range result.Seq2() {
			s.note(item)
		}
	case t.PkgPath() == reflect.TypeFor[engine.Node]().PkgPath():
		for _, field := range result.Fields() {
			s.note(field)
		}
	case t.Comparable():
		s.answers = append(s.answers, result.Interface())
	default:
		s.answers = append(s.answers, fmt.Sprint(result))
	}
}

// askInSteps makes the calls that fill a list or need others before them.
func (s *survey) askInSteps(r *rig, d *engine.Device) {
	fields := make([]nvml.FieldValue, nvml.FI_MAX)
	for id := range fields {
		fields[id].FieldId = uint32(id)
	}
	d.GetFieldValues(fields)
	for _, field := range fields {
		s.answers = append(s.answers, field)
	}

	events, _ := r.node.EventSetCreate()
	d.RegisterEvents(nvml.EventTypeXidCriticalError, events)
	event, ret := events.Wait(0)
	s.answers = append(s.answers, event.EventData, ret)

	before, _ := r.node.GpmSampleAlloc()
	after, _ := r.node.GpmSampleAlloc()
	before.Get(d)
	r.now = r.now.Add(time.Second)
	after.Get(d)
	metrics := []nvml.GpmMetric{{MetricId: uint32(nvml.GPM_METRIC_PCIE_TX_PER_SEC)}, {MetricId: uint32(nvml.GPM_METRIC_PCIE_RX_PER_SEC)}}
	s.answers = append(s.answers, r.node.GpmMetricsGet(before, after, metrics), metrics[0].Value, metrics[1].Value)
}
