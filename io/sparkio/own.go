package sparkio

import (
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
