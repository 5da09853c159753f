package predict_test

import (
	"math/rand/v2"

	"github.com/stagecraft/stagecraft/internal/check"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/predict"
)

// growTree returns a full tree whose nodes fill has set, but for their children.
func growTree(depth int, fill func(n *predict.Node, isLeaf bool)) predict.Tree {
	nodes := make([]predict.Node, 2<<depth-1)
	for i := range nodes {
		isLeaf := 2*i+1 >= len(nodes)
		fill(&nodes[i], isLeaf)
		if !isLeaf {
			nodes[i].Left, nodes[i].Right = 2*i+1, 2*i+2
		}
	}
	return predict.Tree{Weight: 1, Nodes: nodes}
}

// randomModels returns one of each model for vectors of the given size, which may all hold 0 and 1.
func randomModels(size int) map[string]pipeline.Stage {
	random := rand.New(rand.NewPCG(5, 6))
	matrix := func(rows, columns int, low float64) [][]float64 {
		m := make([][]float64, rows)
		for i := range m {
			for range columns {
				m[i] = append(m[i], low+random.Float64())
			}
		}
		return m
	}
	linear := func(outputs, inputs int) predict.Linear {
		return predict.Linear{Coefficients: matrix(outputs, inputs, -0.5), Intercepts: matrix(1, outputs, -0.5)[0]}
	}
	forest := func(trees, classes int) predict.Forest {
		f := predict.Forest{Features: size, Classes: classes}
		for range trees {
			f.Trees = append(f.Trees, growTree(5, func(n *predict.Node, _ bool) {
				*n = predict.Node{Feature: random.IntN(size), Threshold: random.Float64(), Counts: matrix(1, classes, 0)[0],
					Value: random.NormFloat64(), Variance: random.Float64()}
			}))
		}
		return f
	}
	models := map[string]pipeline.Stage{
		"linear":      check.Must(predict.LinearRegression.FromState(linear(1, size))),
		"svc":         check.Must(predict.LinearSVC.FromState(linear(1, size))),
		"binomial":    check.Must(predict.LogisticRegression.FromState(linear(1, size))),
		"multinomial": check.Must(predict.LogisticRegression.FromState(linear(5, size))),
		"perceptron": check.Must(predict.MultilayerPerceptronClassifier.FromState(
			predict.Network{Layers: []predict.Linear{linear(32, size), linear(16, 32), linear(3, 16)}})),
		"tree":             check.Must(predict.DecisionTreeClassifier.With(predict.LeafCol.To("leaf")).FromState(forest(1, 3))),
		"treeRegressor":    check.Must(predict.DecisionTreeRegressor.With(predict.VarianceCol.To("variance")).FromState(forest(1, 0))),
		"forest":           check.Must(predict.RandomForestClassifier.FromState(forest(20, 2))),
		"forestRegressor":  check.Must(predict.RandomForestRegressor.With(predict.LeafCol.To("leaves")).FromState(forest(20, 0))),
		"boosted":          check.Must(predict.GBTClassifier.FromState(forest(20, 0))),
		"boostedRegressor": check.Must(predict.GBTRegressor.FromState(forest(20, 0))),
	}
	for _, measure := range []string{"euclidean", "cosine"} {
		models["kmeans-"+measure] = check.Must(predict.KMeans.With(predict.DistanceMeasure.To(measure)).FromState(
			predict.Clusters{Centres: matrix(10, size, 0)}))
	}
	for _, kind := range []string{"multinomial", "complement", "bernoulli", "gaussian"} {
		models["bayes-"+kind] = check.Must(predict.NaiveBayes.With(predict.ModelType.To(kind)).FromState(
			predict.Likelihoods{Pi: matrix(1, 3, -2)[0], Theta: matrix(3, size, -2), Sigma: matrix(3, size, 1)}))
	}
	return models
}
