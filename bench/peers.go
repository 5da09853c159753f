package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// runPeers times the peers, one at a time, and keeps what they print in peers.txt.
func (r *run) runPeers(chosen []workload) {
	var lines []byte
	var scripts []string
	if slices.ContainsFunc(chosen, func(w workload) bool {
		return w.needsTables() && !w.isExpression() && w.Name != "serving" && w.Name != "Features"
	}) {
		scripts = append(scripts, "time_polars.py", "time_sklearn.py", "time_pyspark.py")
	}
	if slices.ContainsFunc(chosen, workload.isExpression) {
		scripts = append(scripts, "time_expressions.py")
	}
	if slices.ContainsFunc(chosen, workload.isBooster) {
		scripts = append(scripts, "time_boosters.py")
	}
	if slices.ContainsFunc(chosen, workload.isDescription) {
		scripts = append(scripts, "time_describe.py")
	}
	for _, script := range scripts {
		log.Println(script)
		lines = append(lines, r.python("peers/"+script, r.data)...)
	}
	var inScala []string
	for _, w := range chosen {
		if slices.Contains([]string{"plus5", "split", "tabular", "tabular-logistic", "tabular-forest"}, w.Name) {
			inScala = append(inScala, w.Name)
		}
	}
	if len(inScala) > 0 {
		log.Println("TimeSpark.scala")
		lines = append(lines, r.scala(inScala)...)
	}
	check(os.WriteFile(r.path("peers.txt"), lines, 0o600))
}

func (r *run) python(script string, args ...string) []byte {
	return r.output(filepath.Join(r.peers, "bin", "python"), append([]string{"-B", filepath.Join("bench", script)}, args...)...)
}

func (r *run) scala(workloads []string) []byte {
	home := strings.TrimSpace(string(r.output(filepath.Join(r.peers, "bin", "python"), "-c", "import pyspark; print(pyspark.__path__[0])")))
	check(os.Setenv("SPARK_HOME", home))
	jar := r.path("time.jar")
	r.output("java", "-cp", filepath.Join(home, "jars", "*"), "scala.tools.nsc.Main", "-usejavacp", "-nowarn", "-d", jar, "bench/peers/TimeSpark.scala")
	submit := func(names ...string) []byte {
		return r.output(filepath.Join(home, "bin", "spark-submit"), append([]string{"--driver-memory", "8g", "--class", "TimeSpark", jar, r.data}, names...)...)
	}
	lines := submit(workloads...)
	if slices.Contains(workloads, "tabular-logistic") {
		start := time.Now()
		submit("first-prediction")
		lines = fmt.Appendln(lines, "first-prediction spark", time.Since(start).Nanoseconds())
	}
	return lines
}

// output runs a peer, and shows its log only if it fails.
func (r *run) output(program string, args ...string) []byte {
	process := exec.Command(program, args...)
	var messages strings.Builder
	process.Stderr = &messages
	// Some machines pin an old OpenBLAS kernel, which would slow NumPy.
	process.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") }), "SPARK_LOCAL_IP=127.0.0.1")
	out, err := process.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", process, err, messages.String()[max(0, messages.Len()-4000):])
	}
	return out
}

// readFigures takes in lines of "name who figure [digest...]".
func (r *run) readFigures(lines []byte) {
	for text := range strings.Lines(string(lines)) {
		fields := strings.Fields(text)
		name, who := fields[0], fields[1]
		r.record(name, who, must(strconv.ParseFloat(fields[2], 64)))
		for _, sum := range fields[3:] {
			if r.digests[name] == nil {
				r.digests[name] = map[string][]float64{}
			}
			r.digests[name][who] = append(r.digests[name][who], must(strconv.ParseFloat(sum, 64)))
		}
	}
}
