package csvio_test

import (
	"strings"
	"testing"

	"github.com/stagecraft/stagecraft/io/csvio"
	"github.com/stagecraft/stagecraft/io/internal/texttest"
)

type readCase struct {
	reason, text, want string
	options            []csvio.Option
}

func with(options ...csvio.Option) []csvio.Option { return options }

func typed(fields string) []csvio.Option { return with(csvio.WithTypes(texttest.Schema(fields))) }

func run(t *testing.T, cases []readCase) {
	for _, c := range cases {
		t.Run(c.reason, func(t *testing.T) {
			f, err := csvio.Decode(t.Context(), strings.NewReader(c.text), c.options...)
			texttest.Expect(t, f, err, c.want)
		})
	}
}

func TestLayoutsGiveTheSameTable(t *testing.T) {
	const want = `id:int64 1 2 | name:string "Ann" "Bo" | size:double 1234.5 2.0`
	var cases []readCase
	for reason, text := range map[string]string{
		"clean":                         "id,name,size\n1,Ann,1234.5\n2,Bo,2\n",
		"byte order mark":               "\uFEFFid,name,size\n1,Ann,1234.5\n2,Bo,2\n",
		"mixed line ends":               "id,name,size\r\n1,Ann,1234.5\r2,Bo,2\n",
		"no last line end":              "id,name,size\n1,Ann,1234.5\n2,Bo,2",
		"semicolons":                    "id;name;size\n1;Ann;1234.5\n2;Bo;2\n",
		"tabs":                          "id\tname\tsize\n1\tAnn\t1234.5\n2\tBo\t2\n",
		"bars":                          "id|name|size\n1|Ann|1234.5\n2|Bo|2\n",
		"Excel's separator line":        "sep=~\r\nid~name~size\r\n1~Ann~1234.5\r\n2~Bo~2\r\n",
		"every field quoted":            `"id";"name";"size"` + "\n" + `"1";"Ann";"1234.5"` + "\n" + `"2";"Bo";"2"`,
		"spaces around names":           " id ,name\u00a0, size\n1,Ann,1234.5\n2,Bo,2\n",
		"spaces after separators":       "id, name, size\n1, \"Ann\" , 1234.5\n2, Bo  , 2\n",
		"spaces around numbers":         "id,name,size\n 1,Ann, 1234.5 \n2 ,Bo,2\n",
		"blank rows":                    "\n\nid,name,size\n\n1,Ann,1234.5\n  \n2,Bo,2\n\n\n",
		"trailing separators":           "id,name,size,\n1,Ann,1234.5,\n2,Bo,2,\n",
		"trailing in the header":        "id,name,size,\n1,Ann,1234.5\n2,Bo,2\n",
		"trailing in the rows":          "id,name,size\n1,Ann,1234.5,\n2,Bo,2,\n",
		"a spreadsheet's padding":       "id,name,size\r\n1,Ann,1234.5\r\n2,Bo,2\r\n,,\r\n,,\r\n",
		"padding with no last line end": "id,name,size\r\n1,Ann,1234.5\r\n2,Bo,2\r\n,,\r\n,,",
		"a title":                       "Report\nid,name,size\n1,Ann,1234.5\n2,Bo,2\n",
		"a padded title":                "Report,,\n,,\nid,name,size\n1,Ann,1234.5\n2,Bo,2\n",
		"a title with a comma":          "Sales, 2024\n\nid;name;size\n1;Ann;1234.5\n2;Bo;2\n",
		"comments above":                "# made today, by me\n# in metres\nid,name,size\n1,Ann,1234.5\n2,Bo,2\n",
		"export details above":          "Exported,today\nBy,me\n\nid,name,size\n1,Ann,1234.5\n2,Bo,2\n",
		"decimal commas":                "id;name;size\n1;Ann;1234,5\n2;Bo;2\n",
		"thousands commas":              "id,name,size\n1,Ann,\"1,234.5\"\n2,Bo,2\n",
		"thousands points":              "id;name;size\n1;Ann;1.234,5\n2;Bo;2\n",
		"thousands spaces":              "id;name;size\n1;Ann;1\u00a0234,5\n2;Bo;2\n",
		"thousands apostrophes":         "id;name;size\n1;Ann;1'234.5\n2;Bo;2\n",
		"exponents and a plus sign":     "id,name,size\n1,Ann,1.2345E+03\n2,Bo,+2\n",
	} {
		cases = append(cases, readCase{reason, text, want, nil})
	}
	run(t, cases)
}

func TestDialect(t *testing.T) {
	run(t, []readCase{
		{"the header decides the separator", "id,words\n0,a;c;e\n", `id:int64 0 | words:string "a;c;e"`, nil},
		{"a header is not another separator's title", "id,words\n0,a;b\n1,x;2\n", `id:int64 0 1 | words:string "a;b" "x;2"`, nil},
		{"one column may hold separators", "words\na;b\nc;d\n", `words:string "a;b" "c;d"`, nil},
		{"a blank line of one column is a null", "x\n1\n\n2\n\n", `x:int64 1 NULL 2 NULL`, nil},
		{"bare separators between rows are nulls", "a,b\n,\n1,2\n", `a:int64 NULL 1 | b:int64 NULL 2`, nil},
		{"or are skipped", "a,b\n,\nx,2\n\"\",\n,,\n,\n", `a:string "x" "" | b:int64 2 NULL`, with(csvio.WithEmptyRows("skip"))},
		{"a last row of nulls on request", "a,b\n1,2\n,\n", `a:int64 1 NULL | b:int64 2 NULL`, with(csvio.WithEmptyRows("keep"))},
		{"a header alone is an empty table", "a,b\n", `a:null | b:null`, nil},
		{"a header alone takes given types", "a,b", `a:double | b:null`, typed("a:double")},
		{"pandas leaves its index unnamed", ",a\n0,x\n", `_c0:int64 0 | a:string "x"`, nil},
		{"an unnamed last column with values stays", "a,\n1,x\n", `a:int64 1 | _c1:string "x"`, nil},
		{"spaces are part of text", "a,b\n x ,y\n", `a:string " x " | b:string "y"`, nil},
		{"quotes hold anything", "a,b\n\"x,\"\"y\"\"\r\nz\",1\n", `a:string "x,\"y\"\r\nz" | b:int64 1`, nil},
		{"a quote within a field is text", "a,b\n5\" pipe,1\n6\" pipe,2\n", `a:string "5\" pipe" "6\" pipe" | b:int64 1 2`, nil},
		{"raw TSV", "a\tb\n\"Hi\" he said\t1\n", `a:string "\"Hi\" he said" | b:int64 1`, with(csvio.WithoutQuotes())},
		{"no header", "1,x\n2,y\n", `_c0:int64 1 2 | _c1:string "x" "y"`, with(csvio.WithHeaderRow(0))},
		{"a given header row", "\"Q1\" a,b\r\n\r\nc,d\r\nx,y\r\n", `c:string "x" | d:string "y"`, with(csvio.WithHeaderRow(3))},
		{"a wanted name finds the header", "People\nname;city\nAnn;Rome\n", `name:string "Ann" | city:string "Rome"`, typed("city:string")},
		{"a given separator", "a b\n1 2\n", `a:int64 1 | b:int64 2`, with(csvio.WithSeparator(' '))},
		{"columns come in file order", "a,B,c\n1,2,3\n", `B:int64 2 | c:int64 3`, with(csvio.WithColumns("c", "b", "absent"))},

		{"two separators fit", "a;b, c\nx;1,5\n", `error: ',' or by ';' ... --separator (csvio.WithSeparator)`, nil},
		{"two lines could be the header", "Who,,What\nid,name,size\n1,a,2\n", `error: line 2 ... --header-row (csvio.WithHeaderRow)`, nil},
		{"two stray quotes", "a\tb\n1\t\"so\n2\tit\n3\t9 in\"\n", `error: line 2 ... closed 2 lines below ... --no-quotes ... --quotes`, nil},
		{"two stray quotes between commas", "a,b\n1,\"so\n2,9 in\"\n", `error: line 2 ... looks like a row`, nil},
		{"the same quotes on request", "a\tb\n1\t\"so\n2\tit\"\n", `a:int64 1 | b:string "so\n2\tit"`, with(csvio.WithQuotes())},
		{"an address is no row", "a,b\n1,\"Main St\nOslo, NO\"\n", `a:int64 1 | b:string "Main St\nOslo, NO"`, nil},
		{"a bad choice for empty rows", "a\n", `error: want keep or skip`, with(csvio.WithEmptyRows("drop"))},
		{"a short row", "a,b\r\n1,2\r\n3\r\n", `error: line 3: the row "3" has a field count of 1, but the header has 2`, nil},
		{"an unquoted comma is no trailing separator", "a,b\nx,\nDoe, J,\n", `error: line 3 ... quote each value that holds ','`, nil},
		{"an open quote", "a,b\n1,2\n3,\"x\n", `error: line 3 ... never closed`, nil},
		{"text after a quote", "a,b\n1,\"x\"y\n", `error: line 2 ... --no-quotes`, nil},
		{"a Markdown fence", "```csv\na,b\n1,2\n```\n", `error: line 1 ... Markdown code fence`, nil},
		{"a repeated name", "a,a\n1,2\n", `error: line 1: two columns are named "a"`, nil},
		{"an empty file", "\n", `error: the file is empty`, nil},
		{"a header row past the end", "a\n", `error: ends before line 5`, with(csvio.WithHeaderRow(5))},
		{"a row of totals", "id,n\n1,2\nTotal,2\n", `error: line 3, column "id" ... row of totals ... --type`, nil},
		{"totals in an unread column", "id,n\n1,2\nTOTAL:,2\n", `error: row of totals`, with(csvio.WithColumns("n"))},
		{"totals kept on request", "id,n\n1,2\nTotal,2\n", `id:string "1" "Total" | n:int64 2 2`, typed("id:string")},
		{"Total among names is a name", "firm,n\nShell,1\nTotal,2\n", `firm:string "Shell" "Total" | n:int64 1 2`, nil},
		{"a bad separator", "a\n", `error: '"' cannot be a separator`, with(csvio.WithSeparator('"'))},
		{"a bad decimal mark", "a\n", `error: --decimal ... want a point or a comma`, with(csvio.WithDecimal(';'))},
		{"a bad date order", "a\n", `error: want dmy, mdy or ymd`, with(csvio.WithDateOrder("dym"))},
	})
}

func TestNothingIsRetyped(t *testing.T) {
	run(t, []readCase{
		{"leading zeros", "a\n1\n00417\n", `a:string "1" "00417"`, nil},
		{"the edges of int64", "a\n9223372036854775807\n-9223372036854775808\n", `a:int64 9223372036854775807 -9223372036854775808`, nil},
		{"an id past int64", "a\n1\n9223372036854775808\n", `a:string "1" "9223372036854775808"`, nil},
		{"an integer that a double would change", "a\n9007199254740993\n0.5\n", `a:string "9007199254740993" "0.5"`, nil},
		{"a large integer that a double keeps", "a\n100000000000000000000\n0.5\n", `a:double 1e+20 0.5`, nil},
		{"more digits than a double has", "a\n0.333333333333333333333\n", `a:string "0.333333333333333333333"`, nil},
		{"a double with all its digits", "a\n0.10000000000000000555\n1.000000000000000056e-01\n", `a:double 0.1 0.1`, nil},
		{"out of a double's range", "a,b\n1e999,1e-999\n", `a:string "1e999" | b:string "1e-999"`, nil},
		{"telephone numbers", "a,b\n+4930123456,555 123 456\n", `a:string "+4930123456" | b:string "555 123 456"`, nil},
		{"addresses", "a;b\n192.168.100.200;1,5\n", `a:string "192.168.100.200" | b:double 1.5`, nil},
		{"Go's spellings", "a,b\n0x10,1_000\n", `a:string "0x10" | b:string "1_000"`, nil},
		{"F and T are labels", "a,b\nF,TRUE\nT,false\n", `a:string "F" "T" | b:boolean true false`, nil},
		{"NA", "n,country,only\n1,NA,NA\nNA,DE,NA\n", `n:int64 1 NULL | country:string "NA" "DE" | only:string "NA" "NA"`, nil},
		{"empty and null", "s,n\n\"\",\"\"\n,1\n", `s:string "" NULL | n:int64 NULL 1`, nil},
		{"non-finite numbers", "a\n1\nNaN\n-inf\n", `a:double 1.0 NaN -Infinity`, nil},
		{"given nulls hold in every column", "s,n\nNA,-999\nx,1\n", `s:string NULL "x" | n:int64 NULL 1`, with(csvio.WithNulls("NA", "-999"))},
		{"numbers and dates together", "a\n1\n2024-01-02\n", `a:string "1" "2024-01-02"`, nil},
	})
}

func TestDecimalMarks(t *testing.T) {
	const doubt = `error: line 2, column "a" ... --decimal (csvio.WithDecimal)`
	run(t, []readCase{
		{"a point is usual between commas", "a,b\n1.234,x\n", `a:double 1.234 | b:string "x"`, nil},
		{"between semicolons it is not", "a;b\n1.234;x\n", doubt, nil},
		{"thousands never come with an exponent", "a;b\n1.234E+03;x\n", `a:double 1234.0 | b:string "x"`, nil},
		{"a comma before three digits", "a,b\n\"1,234\",x\n", doubt, nil},
		{"a later cell settles it", "a;b\n1.234;x\n1,5;y\n", `a:double 1234.0 1.5 | b:string "x" "y"`, nil},
		{"another column does not", "a,b\n\"1,234\",0.5\n", doubt, nil},
		{"the option settles it", "a;b\n1.234;x\n", `a:int64 1234 | b:string "x"`, with(csvio.WithDecimal(','))},
		{"between commas 1,5 may be a list", "a,b\n\"1,5\",x\n", doubt, nil},
		{"each column has its own", "a;b\n1,5;0.5\n", `a:double 1.5 | b:double 0.5`, nil},
		{"and never another's", "a\tb\n2.125\t4,9\n", `a:double 2.125 | b:double 4.9`, nil},
		{"one column of decimal commas", "a\n1,5\n", `a:double 1.5`, with(csvio.WithDecimal(','))},
		{"a type says that 1,5 is a number", "a,b\n\"1,5\",x\n", `a:double 1.5 | b:string "x"`, typed("a:double")},
		{"a type does not say which mark", "a;b\n1.234;x\n", doubt, typed("a:double")},
		{"a typed cell with one meaning is read", "a;b\n1,5;x\n2.5;y\n", `a:double 1.5 2.5 | b:string "x" "y"`, typed("a:double")},
	})
}

func TestDates(t *testing.T) {
	run(t, []readCase{
		{"spellings", "a\n2024-01-31\n2024/1/31\n31.01.2024\n31 Jan 2024\n\"January 31, 2024\"\n", "a:date" + strings.Repeat(" 2024-01-31", 5), nil},
		{"a later cell settles the order", "a\n1/2/2024\n1/13/2024\n", `a:date 2024-01-02 2024-01-13`, nil},
		{"another column does not", "a,b\n1/2/2024,13/1/2024\n", `error: line 2, column "a" ... --date-order`, nil},
		{"nothing settles it", "a\n1/1/2024\n01/02/2024\n", `error: line 3, column "a": "01/02/2024" ... --date-order (csvio.WithDateOrder)`, nil},
		{"nor does a type", "a\n01/02/2024\n", `error: line 2 ... --date-order`, typed("a:date")},
		{"the option does", "a\n01/02/2024\n01/02/69\n", `a:date 2024-02-01 1969-02-01`, with(csvio.WithDateOrder("dmy"))},
		{"two-digit years may be anything", "a\n10.11.12\n", `a:string "10.11.12"`, nil},
		{"orders that conflict", "a\n13/1/2024\n1/13/2024\n", `a:string "13/1/2024" "1/13/2024"`, nil},
		{"a day that does not exist", "a\n2023-02-29\n", `a:string "2023-02-29"`, nil},
		{"an hour that does not", "a\n2024-01-02 24:30\n", `a:string "2024-01-02 24:30"`, nil},
		{"offsets", "a\n2024-01-02T10:00:00Z\n2024-01-02 15:30:00+05:30\n2024-01-02 05:00 -0500\n", "a:timestamp" + strings.Repeat(" 2024-01-02T10:00:00Z", 3), nil},
		{"twelve-hour clocks", "a\n1/13/2024 12:05 AM\n1/13/2024 1:05:09 PM\n", `a:timestamp 2024-01-13T00:05:00Z 2024-01-13T13:05:09Z`, nil},
		{"nanoseconds are kept", "a\n2024-01-02T10:00:00.123456789Z\n", `a:timestamp 2024-01-02T10:00:00.123456789Z`, nil},
		{"times with and without zones", "a\n2024-01-02 10:00\n2024-01-02 10:00Z\n", `a:string "2024-01-02 10:00" "2024-01-02 10:00Z"`, nil},
		{"a date cannot hold a time", "a\n2024-01-02 10:00\n", `error: want date`, typed("a:date")},
	})
}

func TestGivenTypesDecide(t *testing.T) {
	run(t, []readCase{
		{"over inference", "a,B,c\n1,007,T\n", `a:string "1" | B:double 7.0 | c:boolean true`, typed("a:string,b:double,c:boolean,absent:date")},
		{"the exact name wins", "a,A\n1,x\n", `a:double 1.0 | A:string "x"`, typed("a:double")},
		{"whole numbers in other spellings", "a\n12.0\n1.2e1\nNA\n", `a:int32 12 12 NULL`, typed("a:int32")},
		{"the nearest types", "a,b\n1.50,2\n", `a:double 1.5 | b:int64 2`, typed("a:decimal(5,2),b:null")},
		{"nested values are JSON", "a,v\n\"[1,2]\",\"[0.5,1]\"\n", `a:array<int64> [1, 2] | v:vector [0.5,1.0]`, typed("a:array<int64>,v:vector")},
		{"a fraction is no integer", "a\n1\n2.5\n", `error: line 3, column "a": got "2.5", want int64 ... --null (csvio.WithNulls)`, typed("a:int64")},
		{"a number out of range", "a\n-1\n", `error: got "-1", want uint64`, typed("a:uint64")},
		{"a float out of range", "a\n1e39\n", `error: want float`, typed("a:float")},
		{"the first fault wins, in any column", "a,b\n1,x\ny,2\n3\n", `error: line 2, column "b"`, typed("a:int64,b:int64")},
		{"lines count quoted breaks", "a,b\n\"\n\n\",1\nx,y\n", `error: line 5, column "b"`, typed("b:int64")},
		{"broken JSON", "a\n[1\n", `error: line 2, column "a": got "[1", want array<int64> as JSON`, typed("a:array<int64>")},
		{"escapes stay text", "a\n\x1b[31m\n", `error: got "\x1b[31m"`, typed("a:double")},
	})
}

func TestEncodings(t *testing.T) {
	run(t, []readCase{
		{"UTF-16LE", "\xff\xfea\x00\n\x00\xe9\x00", `a:string "é"`, nil},
		{"UTF-16BE, whatever is named", "\xfe\xff\x00a\x00\n\x00\xe9", `a:string "é"`, with(csvio.WithEncoding("gbk"))},
		{"Latin-1", "a\n\xe9\n", `a:string "é"`, with(csvio.WithEncoding("Latin-1"))},
		{"GBK, whose second bytes may look like separators", "a|b\n\xd6\xd0\x81|\x7c1\n", `a:string "中亅" | b:int64 1`, with(csvio.WithEncoding("GBK"))},
		{"invalid UTF-8", "a\nx\n\xe9\n", `error: line 3: byte 0xE9 is not valid UTF-8 ... --encoding (csvio.WithEncoding)`, nil},
		{"invalid UTF-8 in the header", "\xe9", `error: line 1: byte 0xE9`, nil},
		{"invalid GBK", "a\n\x81\n", `error: line 2: the text is not valid in its encoding`, with(csvio.WithEncoding("gbk"))},
		{"UTF-16 cut short", "\xff\xfea\x00\n\x00\xe9", `error: line 2: the text is not valid`, nil},
		{"UTF-16 without its mark", "a\x00\n\x00", `error: NUL ... utf-16le`, nil},
		{"an unknown encoding", "a\n", `error: unknown encoding "klingon"`, with(csvio.WithEncoding("klingon"))},
	})
}
