package sparkio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stagecraft/stagecraft/internal/jsonx"
)

// The limits on a model's layout.
const (
	maxNesting = 32
	maxStages  = 10_000
)

// A savedStage is the directory of one stage that is not a container of others.
type savedStage struct {
	metadata
	dir string
	// steps are the directories, by class, of the internal stages that an RFormulaModel stands for.
	steps map[string]string
	// models are the classifiers of a OneVsRestModel, by class.
	models []*savedStage
}

const (
	formulaClass  = "feature.RFormulaModel"
	rewriterClass = "feature.VectorAttributeRewriter"
	prunerClass   = "feature.ColumnPruner"
)

// readStages lists the stages in dir in the order that they run. It reads only metadata.
func readStages(fsys fs.FS, dir string) ([]*savedStage, error) {
	w := walker{fsys: fsys}
	err := w.walk(dir, 0, nil)
	return w.stages, err
}

type walker struct {
	fsys    fs.FS
	stages  []*savedStage
	visited int
}

// walk adds the stages in dir, which lies inside formula if that is not nil.
func (w *walker) walk(dir string, depth int, formula *savedStage) error {
	w.visited++
	if depth > maxNesting || w.visited > maxStages {
		return fmt.Errorf("the model is nested more than %d deep or has more than %d stages, which are the limits", maxNesting, maxStages)
	}
	m, err := readMetadata(w.fsys, dir)
	if err != nil {
		return err
	}
	stage := &savedStage{metadata: m, dir: dir}
	descend := func(formula *savedStage, names ...string) error {
		inner, err := subdirectory(w.fsys, dir, names...)
		if err != nil {
			return err
		}
		return w.walk(inner, depth+1, formula)
	}
	switch class := m.stockClass(); {
	case class == "Pipeline" || class == "PipelineModel":
		var uids []string
		if err := jsonx.Unmarshal(m.Params["stageUids"], &uids); err != nil || uids == nil {
			return fmt.Errorf("%s: want a list of strings as stageUids", m.file)
		}
		for i, uid := range uids {
			if strings.ContainsAny(uid, "/\\\x00") {
				return fmt.Errorf("%s: the uid %.100q is not a plain name", m.file, uid)
			}
			if err := descend(formula, "stages", fmt.Sprintf("%0*d_%s", len(strconv.Itoa(len(uids))), i, uid)); err != nil {
				return err
			}
		}
		return nil
	case class == "tuning.CrossValidatorModel" || class == "tuning.TrainValidationSplitModel":
		return descend(nil, "bestModel")
	case formula != nil && (class == rewriterClass || class == prunerClass):
		formula.steps[class] = dir
		return nil
	case class == oneVsRestClass:
		first := len(w.stages)
		for i := range m.NumClasses {
			if err := descend(nil, "model_"+strconv.Itoa(i)); err != nil {
				return err
			}
		}
		stage.models = slices.Clone(w.stages[first:])
		w.stages = w.stages[:first]
	case class == formulaClass:
		stage.steps = map[string]string{}
		if err := descend(stage, "pipelineModel"); err != nil {
			return err
		}
		if len(stage.steps) != 2 {
			return fmt.Errorf("%s lacks the last stages of a formula", path.Join(dir, "pipelineModel"))
		}
	}
	w.stages = append(w.stages, stage)
	return nil
}

// subdirectory joins names to dir, if each leads to a directory and not to a link.
func subdirectory(fsys fs.FS, dir string, names ...string) (string, error) {
	for _, name := range names {
		dir = path.Join(dir, name)
		switch info, err := fs.Lstat(fsys, dir); {
		case errors.Is(err, fs.ErrNotExist):
			return "", errMissing(dir)
		case err != nil:
			return "", err
		case !info.IsDir():
			return "", errNotPlain(dir, "directory")
		}
	}
	return dir, nil
}

// partFiles returns a subdirectory of dir, and its files without Hadoop's markers and checksums.
func partFiles(fsys fs.FS, dir, name string) (string, []string, error) {
	dir, err := subdirectory(fsys, dir, name)
	if err != nil {
		return "", nil, err
	}
	entries, err := fs.ReadDir(fsys, dir)
	var files []string
	for _, entry := range entries {
		if strings.IndexAny(entry.Name(), "._") == 0 {
			continue
		}
		file := path.Join(dir, entry.Name())
		if !entry.Type().IsRegular() {
			return "", nil, errNotPlain(file, "file")
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return "", nil, cmp.Or(err, errMissing(path.Join(dir, "part-*")))
	}
	return dir, files, err
}

func errMissing(name string) error {
	return fmt.Errorf("%w; want all of the directory that Spark saved", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist})
}

func errNotPlain(name, what string) error {
	return fmt.Errorf("%s is not a plain %s; links inside a model are not followed, so copy what they point to", name, what)
}
