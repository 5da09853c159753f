package pipelinetest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stagecraft/stagecraft/column"
	"github.com/stagecraft/stagecraft/frame"
	"github.com/stagecraft/stagecraft/internal/colbuf"
	"github.com/stagecraft/stagecraft/pipeline"
	"github.com/stagecraft/stagecraft/types"
)

// A strictLender is a transformer whose kernel gets copies of its inputs. After each call it checks
// that they are unchanged, and then overwrites them.
type strictLender struct{ pipeline.Transformer }

func (s strictLender) Bind(b *pipeline.Binder) (pipeline.Kernel, error) {
	kernel, err := s.Transformer.Bind(b)
	if kernel == nil {
		return nil, err
	}
	return func(c *pipeline.Chunk) error {
		originals := c.In
		defer func() { c.In = originals }()
		copies := make([]*colbuf.Column, len(originals))
		for k, original := range colbuf.All(originals) {
			copies[k] = colbuf.New(original.Type())
			if err := copies[k].AppendRows(original, 0, c.Len); err != nil {
				return err
			}
		}
		c.In = colbuf.Public[column.Column](copies)
		if err := kernel(c); err != nil {
			return err
		}
		for k, original := range colbuf.All(originals) {
			for row := range c.Len {
				if spell(copies[k], row) != spell(original, row) {
					return c.Blame(k, errors.New("its kernel changes its input; copy what it must change"))
				}
			}
			copies[k].Scribble()
		}
		return nil
	}, err
}

// lentMemory finds a kernel that changes or keeps what it is lent.
func (k *kit) lentMemory() error {
	stages := k.model.Stages()
	for i, stage := range stages {
		stages[i] = strictLender{stage.(pipeline.Transformer)}
	}
	strict := pipeline.NewModel(stages...).WithInputs(k.model.Inputs())
	twice := slices.Concat(k.sample.Batches(), rebatch(k.sample, 1))
	return k.gives(strict, twice, slices.Repeat(k.want, 2), 0, pipeline.Workers(1))
}

// numberedRow is the input of a pipeline that starts with [kit.emitter].
type numberedRow struct {
	Number int `col:"pipelinetest.row"`
}

// spelledRow is the output of a pipeline that ends with [kit.speller].
type spelledRow struct {
	Values []string `col:"pipelinetest.values"`
}

// emitter returns the stage that turns a row's number into the sample's columns, which then lie in
// the engine's reused buffers as any stage's outputs do. It calls lent with those.
func (k *kit) emitter(sample []*colbuf.Column, lent func([]*colbuf.Column)) pipeline.Stage {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		b.Input("pipelinetest.row", types.Int64)
		for _, field := range k.sample.Schema().Fields() {
			b.Output(field)
		}
		return func(c *pipeline.Chunk) error {
			lent(colbuf.All(c.Out))
			for i, out := range colbuf.All(c.Out) {
				for _, row := range column.Values[int64](c.In[0]) {
					if err := out.AppendRows(sample[i], int(row), int(row)+1); err != nil {
						return err
					}
				}
			}
			return nil
		}, nil
	})
}

// speller returns the stage that spells every column of the model's output.
func (k *kit) speller() pipeline.Stage {
	return pipeline.NewTransformer(func(b *pipeline.Binder) (pipeline.Kernel, error) {
		for _, name := range k.schema.Names() {
			b.Input(name, nil)
		}
		b.Output(types.Field{Name: "pipelinetest.values", Type: types.Array(types.String)})
		return func(c *pipeline.Chunk) error {
			for row := range c.Len {
				for _, in := range colbuf.All(c.In) {
					c.Out[0].Child(0).AppendText(spell(in, row))
				}
				c.Out[0].EndRow()
			}
			return nil
		}, nil
	})
}

// betweenOthers fits the stage on another stage's output, which it overwrites afterwards. It then
// runs the result through a RowFunc, before a stage that reads all the columns.
func (k *kit) betweenOthers() error {
	if !k.isComputable() {
		return nil
	}
	sample, err := columnsOf(k.sample)
	if err != nil {
		return err
	}
	numbered := make([]numberedRow, k.sample.Len())
	for i := range numbered {
		numbered[i].Number = i
	}
	model, err := k.fitAfterEmitter(sample, numbered)
	if err != nil {
		return fmt.Errorf("in the fit: %w", err)
	}
	stages := model.Stages()
	stages[0] = k.emitter(sample, func([]*colbuf.Column) {})
	f, err := pipeline.NewRowFunc[numberedRow, spelledRow](pipeline.NewModel(append(stages, k.speller())...))
	if err != nil {
		return err
	}
	var got table
	for _, row := range numbered {
		var result spelledRow
		if err := f.Apply(&row, &result); err == nil {
			got = append(got, result.Values)
		} else if !errors.Is(err, pipeline.ErrSkipped) {
			return err
		}
	}
	if err := got.compare(k.want, k.schema, 1e-9); err != nil {
		return fmt.Errorf("%w; does it keep a slice that it was lent?", err)
	}
	return nil
}

// isComputable reports whether a stage could have written the sample: not if it has a decimal, say,
// or two columns whose names differ only in case.
func (k *kit) isComputable() bool {
	numbered, err := types.SchemaOf[numberedRow]()
	if err == nil {
		_, err = pipeline.New(k.emitter(nil, nil)).Check(numbered)
	}
	return err == nil
}

func (k *kit) fitAfterEmitter(sample []*colbuf.Column, numbered []numberedRow) (*pipeline.Model, error) {
	source, err := frame.FromStructs(numbered)
	if err != nil {
		return nil, err
	}
	var lent []*colbuf.Column
	p := pipeline.New(k.emitter(sample, func(columns []*colbuf.Column) { lent = append(lent, columns...) }), k.pipeline)
	for {
		pass, model, err := p.NextPass(source.Schema())
		if pass == nil || err != nil {
			return model, err
		}
		if err := pass.Add(background, source, pipeline.Workers(1)); err != nil {
			return nil, err
		}
		for _, c := range lent {
			c.Scribble()
		}
		lent = nil
		p, err = pass.Finish()
		if err != nil {
			return nil, err
		}
	}
}
