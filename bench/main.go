// Bench times Stagecraft beside Spark, Polars, DuckDB, scikit-learn, XGBoost and LightGBM in one run,
// checks that their outputs agree, and writes a report and a chart. `make bench` installs the peers and runs it.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/stagecraft/stagecraft/cli"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/io/parquetio"
)

// asCommand is the environment variable that makes this program the stagecraft command.
const asCommand = "STAGECRAFT_BENCH_COMMAND"

// A figure's name is its workload's, or that and a suffix.
const (
	smallSuffix = "/small"
	rowSuffix   = "/row"
	smallRows   = 100
)

// Who a figure is of, beside the peers.
const (
	ours       = "stagecraft"
	viaStream  = "stream"
	viaCommand = "command"
	allocs     = "allocations"
	byHand     = "go-loop"
)

// A run holds the figures of one run, which are nanoseconds a row unless their names say otherwise.
type run struct {
	peers, data string
	seed        int
	figures     map[string]map[string]float64 // by name, then by who
	digests     map[string]map[string][]float64
	lines       []line            // of the report, in order
	others      map[string]string // the figures that are not times a row, as they are shown

	loadedName string
	loaded     *frame.Frame
}

func main() {
	if os.Getenv(asCommand) != "" {
		cli.Main()
	}
	r := &run{figures: map[string]map[string]float64{}, digests: map[string]map[string][]float64{}, others: map[string]string{}}
	flag.StringVar(&r.peers, "peers", ".tools/peers", "`folder` of the peers' environment")
	flag.StringVar(&r.data, "data", ".tools/bench", "`folder` for the data, which is made if absent, and the report")
	flag.IntVar(&r.seed, "seed", 1, "`seed` of the data, if that is made")
	only := flag.String("only", "", "time only the workloads or groups that match this `pattern`")
	reuse := flag.Bool("reuse-peers", false, "take the peers' figures from the last run, for tuning")
	flag.Parse()
	log.SetFlags(log.Ltime)

	pattern := regexp.MustCompile(*only)
	specials := map[string]func(){"files": r.measureFiles, "vocabulary": r.measureVocabulary, "scaling": r.measureScaling, "cluster": r.measureCluster, "serving": r.measureServing}
	all := slices.Concat(pipelines(), stockStages(), functions(), expressions(), boosters(), descriptions())
	for _, name := range []string{"files", "vocabulary", "scaling", "cluster", "serving"} {
		all = append(all, grouped(name, workload{Name: name, Table: "tabular"})...)
	}
	specials["forms"] = r.measureForms
	all = append(all, grouped("forms", workload{Name: "forms"})...)
	specials["Features"] = r.measureFeatures
	all = append(all, grouped("python", workload{Name: "Features", Table: "tabular"})...)
	chosen := slices.DeleteFunc(all, func(w workload) bool { return !pattern.MatchString(w.Name) && !pattern.MatchString(w.group) })

	check(os.MkdirAll(r.data, 0o700))
	if slices.ContainsFunc(chosen, workload.needsTables) {
		r.prepare()
	}
	check(os.WriteFile(r.path("workloads.json"), must(json.Marshal(chosen)), 0o600))
	if !*reuse {
		r.runPeers(chosen)
	}
	r.readFigures(must(os.ReadFile(r.path("peers.txt"))))
	for _, w := range chosen {
		log.Println(w.Name)
		if special, ok := specials[w.Name]; ok {
			special()
			continue
		}
		if w.isDescription() {
			r.measureDescription(w)
			continue
		}
		if w.isBooster() {
			r.measureBooster(w)
			continue
		}
		r.lines = append(r.lines, line{w.group, w.Name})
		r.measure(w)
		r.measureExtras(w)
	}
	report := r.report()
	check(os.WriteFile(r.path("results.md"), []byte(report), 0o600))
	check(os.WriteFile(r.path("results.svg"), []byte(r.chart()), 0o600))
	fmt.Print(report)
	log.Printf("wrote %s and %s", r.path("results.md"), r.path("results.svg"))
}

func (r *run) path(names ...string) string {
	return filepath.Join(append([]string{r.data}, names...)...)
}

func (r *run) prepare() {
	if _, err := os.Stat(r.path(derived[len(derived)-1].Name + ".parquet")); err == nil {
		return
	}
	log.Println("making the data")
	r.python("peers/make_data.py", r.data, strconv.Itoa(r.seed))
	for _, d := range derived {
		df := r.table(d.Table)
		check(parquetio.Write(ctx, r.path(d.Name+".parquet"), must(must(pipelineOf(d.Stages).Fit(ctx, df)).Stream(df))))
	}
}

// record keeps a figure, or the lower of two for the same thing.
func (r *run) record(name, who string, value float64) {
	if r.figures[name] == nil {
		r.figures[name] = map[string]float64{}
	}
	if earlier, ok := r.figures[name][who]; !ok || value < earlier {
		r.figures[name][who] = value
	}
}

// agree stops the run unless each peer that gave a digest gave ours.
func (r *run) agree(w workload, digest []float64) {
	for peer, theirs := range r.digests[w.Name] {
		for i := range theirs {
			if !(math.Abs(theirs[i]-digest[i]) <= w.Tolerance*math.Abs(theirs[i])) {
				log.Fatalf("%s: the output sums to %v, but %s's to %v", w.Name, digest, peer, theirs)
			}
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
