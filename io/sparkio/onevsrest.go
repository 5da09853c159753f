package sparkio

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"

	"github.com/stagecraft/stagecraft/predict"
)

const oneVsRestClass = "classification.OneVsRestModel"

func rivals(d *data) (state predict.Rivals) {
	whole := d.stage
	defer func() { d.stage = whole }()
	for _, model := range whole.models {
		d.stage = model
		state.Models = append(state.Models, rival(d))
	}
	var label struct {
		Attribute struct {
			Values []string `json:"vals"`
		} `json:"ml_attr"`
	}
	d.dir = whole.file
	d.fail(json.Unmarshal([]byte(cmp.Or(whole.LabelMetadata, "{}")), &label))
	state.Labels = label.Attribute.Values
	return state
}

// rival reads the classifier that is d's stage.
func rival(d *data) (r predict.Rival) {
	d.dir = d.stage.dir
	switch d.stage.stockClass() {
	case "classification.LogisticRegressionModel", "classification.LinearSVCModel":
		r.Linear = new(linear(d.table()))
	case "classification.MultilayerPerceptronClassificationModel":
		r.Network = new(network(d.table()))
	case "classification.DecisionTreeClassificationModel":
		r.DecisionTree = new(decisionTree(d.table()))
	case "classification.RandomForestClassificationModel":
		r.RandomForest = new(ensemble(d.table()))
	case "classification.GBTClassificationModel":
		r.GBT = new(ensemble(d.table()))
	case "classification.NaiveBayesModel":
		r.NaiveBayes = new(naiveBayes(d.table()))
		set, err := applyParams(predict.NaiveBayes.Params(), d.stage)
		d.fail(err)
		r.ModelType = predict.ModelType.Get(set)
	default:
		d.fail(fmt.Errorf("%w: OneVsRest cannot have a %.200q", errors.ErrUnsupported, d.stage.Class))
	}
	return r
}
