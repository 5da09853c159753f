package sparkio

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/stagecraft/stagecraft/io/modelio"
	"github.com/stagecraft/stagecraft/pipeline"
)

// The classes of this project's PySpark stages, whose metadata holds a whole file of package modelio.
const (
	ownModelClass     = "stagecraft_spark.StagecraftModel"
	ownEstimatorClass = "stagecraft_spark.StagecraftEstimator"
)

func (m *metadata) isOwn() bool { return m.Class == ownModelClass || m.Class == ownEstimatorClass }

// readOwn returns the model or the pipeline that one of those stages holds.
func (l *loader) readOwn(s *savedStage) (stage pipeline.Stage, err error) {
	content, keys := strings.NewReader(s.Content), modelio.WithRegistry(l.registry)
	if s.Class == ownModelClass {
		stage, err = modelio.Read(content, keys)
	} else {
		stage, err = modelio.ReadPipeline(content, keys)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.file, err)
	}
	return stage, nil
}

// withOwnStages returns stages with each of this project's replaced by the stages that it holds,
// of which only the params are set. One whose content is damaged stands for none.
func withOwnStages(stages []*savedStage) (all []*savedStage) {
	for _, s := range stages {
		if !s.isOwn() {
			all = append(all, s)
			continue
		}
		var content struct {
			Stages []struct {
				Params map[string]jsontext.Value `json:"params"`
			} `json:"stages"`
		}
		if json.Unmarshal([]byte(s.Content), &content) != nil {
			continue
		}
		for _, inner := range content.Stages {
			all = append(all, &savedStage{Params: inner.Params})
		}
	}
	return all
}
