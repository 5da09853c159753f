package main

import "os"

// measureFeatures times the scikit-learn transformer, which runs the stock command, beside its peer.
func (r *run) measureFeatures() {
	w := workload{Name: "Features", Tolerance: 1e-4}
	binary, pipeline := r.path("stagecraft"), r.path("features.json")
	r.output("go", "build", "-o", binary, "./cmd/stagecraft")
	check(os.WriteFile(pipeline, pipelineFile(tabular("features")), 0o600))
	r.readFigures(r.python("peers/time_features.py", binary, pipeline, r.path("tabular.parquet")))
	r.agree(w, r.digests[w.Name][ours])
	r.lines = append(r.lines, line{"python", w.Name})
}
