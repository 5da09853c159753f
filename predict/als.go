package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/internal/index"
	"github.com/stagecraft/stagecraft/internal/stock"
	"github.com/stagecraft/stagecraft/params"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// ALS scores a user and an item with the dot product of their [Factors], as a float. An id is a
// number of any type, but must be whole and fit an int32.
var ALS = stock.Register("ALS", stock.ScoreOnly(als, slices.Concat(
	[]params.Decl{UserCol, ItemCol, PredictionCol, ColdStartStrategy},
	stock.Training[int64]("rank", "maxIter", "numUserBlocks", "numItemBlocks", "blockSize", "checkpointInterval", "seed"),
	stock.Training[float64]("regParam", "alpha"), stock.Training[bool]("implicitPrefs", "nonnegative"),
	stock.Training[string]("ratingCol", "intermediateStorageLevel", "finalStorageLevel"))...))

// Params of [ALS].
var (
	UserCol           = params.New("userCol", "column of user ids", "user")
	ItemCol           = params.New("itemCol", "column of item ids", "item")
	ColdStartStrategy = params.New("coldStartStrategy", "whether an unknown user or item scores NaN, or its row is dropped", "nan",
		params.Rule[string]{Text: `"nan" or "drop", in any case`, Allows: func(choice string) bool {
			return strings.EqualFold(choice, "nan") || strings.EqualFold(choice, "drop")
		}})
)

// Factors is what [ALS] has learned.
type Factors struct {
	Rank  int         `json:"rank"`
	Users FactorTable `json:"users"`
	Items FactorTable `json:"items"`
}

// A FactorTable has, for each id in turn, as many values as the rank.
type FactorTable struct {
	IDs    []int     `json:"ids"`
	Values []float32 `json:"values"`
}

// A factorIndex finds the values of an id.
type factorIndex struct {
	ids    *index.Ints
	values []float32
	rank   int
}

func (t FactorTable) compile(rank int) (*factorIndex, error) {
	if rank < 1 || len(t.Values)%rank != 0 || len(t.Values)/rank != len(t.IDs) {
		return nil, fmt.Errorf("there are %d values for %d ids of rank %d", len(t.Values), len(t.IDs), rank)
	}
	ids, distinct := index.OfInts(t.IDs)
	if !distinct {
		return nil, errors.New("an id is repeated")
	}
	return &factorIndex{ids, t.Values, rank}, nil
}

var errBadID = errors.New("an id must be a whole number that fits 32 bits")

// find returns the values of an id, or nil if it is unknown.
func (x *factorIndex) find(id float64) ([]float32, error) {
	if id != math.Trunc(id) || id < math.MinInt32 || id > math.MaxInt32 {
		return nil, errBadID
	}
	number := x.ids.Find(int(id))
	if number < 0 {
		return nil, nil
	}
	return x.values[number*x.rank:][:x.rank], nil
}

func als(p params.Set, state Factors) (pipeline.BindFunc, error) {
	users, err := state.Users.compile(state.Rank)
	if err != nil {
		return nil, fmt.Errorf("users: %w", err)
	}
	items, err := state.Items.compile(state.Rank)
	if err != nil {
		return nil, fmt.Errorf("items: %w", err)
	}
	r := &recommender{users, items, strings.EqualFold(ColdStartStrategy.Get(p), "drop")}
	return func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input(UserCol.Get(p), types.Double)
		b.Input(ItemCol.Get(p), types.Double)
		b.Output(types.Field{Name: PredictionCol.Get(p), Type: types.Float})
		if r.drops {
			b.MayDrop()
		}
		return r.run, nil
	}, nil
}

type recommender struct {
	users, items *factorIndex
	drops        bool
}

func (r *recommender) run(c *pipeline.Chunk) error {
	users, items, out := colbuf.Of(c.In[0]), colbuf.Of(c.In[1]), colbuf.Of(c.Out[0])
	userIDs, itemIDs := colbuf.Values[float64](users), colbuf.Values[float64](items)
	scores := colbuf.Grow[float32](out, c.Len)
	for row := range scores {
		if users.IsNull(row) || items.IsNull(row) {
			scores[row] = 0
			out.SetNull(row)
			if r.drops {
				c.Drop(row)
			}
			continue
		}
		user, err := r.users.find(userIDs[row])
		if err != nil {
			return c.Blame(0, err)
		}
		item, err := r.items.find(itemIDs[row])
		if err != nil {
			return c.Blame(1, err)
		}
		scores[row] = affinity(user, item)
		if r.drops && math.IsNaN(float64(scores[row])) {
			c.Drop(row)
		}
	}
	return nil
}

// affinity returns the dot product, summed in order and in float32 as Spark does, or NaN if a side is nil.
func affinity(user, item []float32) (total float32) {
	if user == nil || item == nil {
		return float32(math.NaN())
	}
	for k, value := range user {
		total += float32(value * item[k])
	}
	return total
}
