"""The table and the forms that generate.py makes expressions of. A {hole} names a kind."""


def each(text: str) -> list[str]:
    """Cuts text at semicolons."""
    return [part.strip() for part in text.split(";")]


COLUMNS = {
    "y": ("TINYINT", each("1; -128; 127; 0; NULL; 5; -3; 20")),
    "i": ("INT", each("3; 0; -7; NULL; 2147483647; 12; 1; -2")),
    "k": ("INT", each("2; 1; 0; -1; 3; NULL; 5; -2")),
    "l": ("BIGINT", each("10; -25; 0; 1700000000; NULL; 9007199254740993; 7; 150")),
    "f": ("FLOAT", each("1.5; 0.1; NULL; -2.5; 0; 1E10; 'NaN'; 3.25")),
    "d": ("DOUBLE", each("2.5; -0.0D; 1.005; NULL; 'NaN'; -1234.5678; 1000; 'Infinity'")),
    "e": ("DOUBLE", each("0.5; 3; -1; 0.001; 8; 100; NULL; -7.75")),
    "m": ("DECIMAL(10,2)", each("1.25; -0.5; 0; 99999999.99; 2.5; NULL; 10; -3.35")),
    "b": ("BOOLEAN", each("true; false; NULL; true; false; NULL; true; false")),
    "s": ("STRING", each("'Hello World'; ''; '  a,b,,c '; NULL; 'Ünï çödé😀'; 'aaa'; 'Mr. O-12_3%'; 'b'")),
    "n": ("STRING", each("'12'; ' -3 '; '0'; '7'; NULL; '+40'; '1'; '2'")),
    "x": ("STRING", each("'1.5'; '1e3'; 'abc'; 'true'; '-0.25'; NULL; '5'; ' NaN'")),
    "w": (
        "STRING",
        each("""'2024-02-29'; '2021-03-14 02:30:00'; '1999-1-5'; NULL; '2021-11-07T01:30:00.25';
            '2020-12-31 23:59:59+02:00'; '2023-07'; '1969-07-20 20:17:40'"""),
    ),
    "dt": (
        "DATE",
        each("""'2024-02-29'; '2021-03-14'; NULL; '1969-12-31'; '2023-01-01'; '2020-12-31'; '2000-01-31';
            '2021-11-07'"""),
    ),
    "ts": (
        "TIMESTAMP",
        each("""'2024-02-29 13:05:09.5'; '2021-03-14 07:30:00'; '2021-11-07 05:30:00'; '2021-11-07 06:30:00';
            NULL; '1969-12-31 23:59:58.25'; '2000-01-01 00:00:00'; '2021-03-13 07:15:00'"""),
    ),
    "nz": (
        "TIMESTAMP_NTZ",
        each("""'2021-03-14 02:30:00'; NULL; '2021-11-07 01:30:00'; '2024-12-31 23:59:59.999999';
            '1980-06-15 12:00:00'; '2000-01-01'; '2010-10-10 10:10:10'; '2023-01-31 00:00:01'"""),
    ),
    "a": (
        "ARRAY<INT>",
        each("array(1,2,3); array(); NULL; array(5,NULL,5); array(0); array(3,1,2,1); array(-1,7); array(2,2)"),
    ),
    "z": (
        "ARRAY<STRING>",
        each("""array('a','b'); array('b',NULL,''); array(); array('x'); NULL; array('c','a','c'); array('1','2');
            array('aaa','b')"""),
    ),
    "r": (
        "STRUCT<p:INT,q:ARRAY<STRUCT<c:STRING>>>",
        each("""(1,array(struct('u'))); NULL; (NULL,array(struct('v'),struct('w'))); (4,NULL); (5,array(NULL));
            (6,array(struct('x'))); (7,array(struct('y'))); (8,array(struct(NULL)))"""),
    ),
    "mp": (
        "MAP<STRING,INT>",
        each("map('a',1); map('b',2,'a',NULL); NULL; map(); map('aaa',3); map('b',4); map('a',5); map('',6)"),
    ),
}

LEAVES = {
    "null": ["NULL"],
    "int": each("i; i; k; k; l; l; y; r.p; mp['a']; 0; 1; 2; -3; 10; 100; 5L; 3S; 2Y; 3000000000"),
    "real": each("d; d; e; e; e; f; 2D; 1e-2; 1.5F; -0.5D"),
    "dec": each("m; m; m; 0.1; 2.50; -1.5; 100.0; 0.333; 12345678901234567890.5"),
    "bool": each("b; b; b; true; false; (k > 0); (e < 1)"),
    "text": each("s; s; s; s; x; w; 'a'; ''; ' '; 'aa'; ','; 'World'; 'ö'; 'l'; r.q[0].c"),
    "numtext": each("n; n; n; x; '3'; '2.5'"),
    "date": each("dt; dt; dt; w; ts; nz; DATE '2021-03-31'; '2020-02-29'"),
    "time": each("ts; ts; ts; nz; dt; w; TIMESTAMP '2021-03-14 01:59:59'"),
    "ints": each("a; a; a; array(1, 2); array(k, i)"),
    "texts": each("z; z; r.q.c; array('a', s)"),
    "small": each("k; k; 0; 1; 2; 3; -1; -2; 7"),
    "digits": each("0; 1; 2; -1; -2; 5"),
    "op": each("+; -; *; +; -; *; %"),
    "cmp": each("=; ==; <>; !=; <; <=; >; >=; <=>"),
    "like": each(r"'%a%'; 'a%'; '%b'; '_'; '%l_o%'; '%\_3\%'; ''; '%'; 'h%D'; '_nï%_'; z[0]"),
    "regex": each(r"'(a+)'; '(\\w)(\\w)'; '([,.])'; '(\\s*)'; '^(.)'; '(l)|(o)'; '(\\d+)$'; '(?i)(h|w)'; '()'"),
    "format": each("""'yyyy-MM-dd'; 'yyyy-MM-dd HH:mm:ss'; 'd/M/yy h:mm a'; 'yyyyMMdd'; 'dd MMM yyyy';
        'MMMM d, y'; 'yyyy-MM-dd HH:mm:ss.SSS'; "yyyy-MM-dd'T'HH:mm:ssXXX"; 'yyyy-DDD'; 'yyyy-M-d[ HH:mm:ss]';
        'yyyy-MM'; 'yyyyMMddHHmmssZ'; 'kk KK x'"""),
    "unit": each("'year'; 'MM'; 'quarter'; 'week'; 'day'; 'HOUR'; 'minute'; 'second'; 'none'"),
    "part": each("YEAR; QUARTER; MONTH; WEEK; DAY; DOW; DOY; HOUR; MINUTE"),
    "span": each("1 DAY; 2 HOURS; '1' MONTH; -1 YEAR; 90 MINUTES; '3 weeks'; 1 DAY 2 HOURS; 36 HOURS"),
    "whole": each("INT; BIGINT; SMALLINT; TINYINT"),
    "decimal": each("DECIMAL(10,2); DECIMAL(38,18); DECIMAL(5); DECIMAL; DECIMAL(20,9)"),
}

FORMS = {
    "any": each("""CASE WHEN {bool} THEN {same} ELSE {same} END; if({bool}, {same}, {same});
        CASE WHEN {bool} THEN {same} WHEN {bool} THEN {same} END; coalesce({same}, {same}, {same});
        CASE {int} WHEN {int} THEN {same} WHEN 2 THEN {same} ELSE {same} END; nvl({same}, {same});
        nullif({same}, {same}); nvl2({text}, {same}, {same}); greatest({same}, {same}); least({same}, {same})"""),
    "int": each("""({int} {op} {int}); {int} {op} {int} {op} {int}; ({int} {op} {numtext}); ({int} DIV {int});
        ({dec} DIV {int}); (- {int}); abs({int}); pmod({int}, {int}); floor({num}); ceil({num});
        round({int}, {digits}); CAST({num} AS {whole}); CAST({numtext} AS {whole}); try_cast({num} AS {whole});
        try_cast({numtext} AS INT); int({bool}); bigint({time}); try_add({int}, {int}); try_multiply({int}, {int});
        ({int} & {int}); ({int} | {int} ^ {int}); (~ {int}); ({int} << {small}); ({int} >>> {small});
        length({text}); instr({text}, {text}); locate({text}, {text}, {small}); position({text} IN {text});
        ascii({text}); regexp_count({text}, {regex}); size({ints}); array_size({texts}); {ints}[{small}];
        element_at({ints}, {small}); try_element_at({ints}, {small}); get({ints}, {small}); array_max({ints});
        array_position({ints}, {int}); element_at(mp, {text}); year({date}); month({date}); day({date});
        quarter({date}); dayofweek({date}); dayofyear({date}); weekday({date}); weekofyear({date}); hour({time});
        minute({time}); second({time}); datediff({date}, {date}); unix_timestamp({time});
        unix_timestamp(w, {format}); extract({part} FROM {time}); zeroifnull({int})"""),
    "real": each("""({real} {op} {num}); ({num} {op} {real}); ({num} / {num}); {num} / {num} {op} {num};
        ({numtext} / {num}); ({numtext} {op} {real}); try_divide({num}, {num}); (- {real}); abs({real});
        round({real}, {digits}); round({real}); bround({real}, {digits}); sqrt({num}); exp({num}); ln({num});
        log({num}, {num}); log10({num}); log2({num}); log1p({num}); pow({num}, {small}); pow({num}, {num});
        sign({num}); cbrt({num}); sin(e); atan({num}); tanh({num}); atan2({num}, {num}); hypot({num}, {num});
        radians({num}); degrees({num}); rint({num}); pmod({real}, {num}); nanvl({real}, {num});
        CAST({num} AS DOUBLE); CAST({num} AS FLOAT); double({numtext}); double({time}); coalesce({num}, {num});
        if({bool}, {num}, {numtext}); months_between({time}, {time}); (e / ({int} + {dec}))"""),
    "dec": each("""({dec} {op} {dec}); ({int} {op} {dec}); ({dec} {op} {int}); ({dec} / {int}); ({int} / {dec});
        {int} {op} {dec} {op} {int}; (- {dec}); abs({dec}); round({dec}, {digits}); bround({dec}, {digits});
        floor({num}, {digits}); ceil({dec}, {digits}); CAST({num} AS {decimal}); CAST({numtext} AS {decimal});
        pmod({dec}, {int}); if({bool}, {dec}, {int}); extract(SECOND FROM {time})"""),
    "bool": each("""({num} {cmp} {num}); ({num} {cmp} {num}); ({text} {cmp} {text}); ({numtext} {cmp} {num});
        ({date} {cmp} {time}); ({bool} {cmp} {bool}); ({ints} {cmp} {ints}); ({bool} AND {bool});
        ({bool} OR {bool}); {bool} OR NOT {bool} AND {bool}; (NOT {bool}); ({num} IS NULL); ({text} IS NOT NULL);
        ({bool} IS NOT TRUE); ({num} IS DISTINCT FROM {num}); ({num} BETWEEN {num} AND {num});
        ({date} NOT BETWEEN {date} AND {date}); ({num} IN (1, 2.5, 3)); ({num} NOT IN ({num}, {num}, NULL));
        ({text} IN ('b', 'aaa', {text})); ({numtext} IN (1, 12)); ({text} LIKE {like}); ({text} NOT ILIKE {like});
        ({text} RLIKE {regex}); isnan({num}); contains({text}, {text}); startswith({text}, {text});
        endswith({text}, {text}); array_contains({ints}, {int}); array_contains({texts}, {text}); boolean({num});
        try_cast({text} AS BOOLEAN); (k <> 0 AND {int} / k > 1); (k = 0 OR {int} % k = 0)"""),
    "text": each("""({text} || {text}); concat({text}, {int}, {dec}); concat_ws({text}, {text}, {texts}, {int});
        lower({text}); upper({text}); initcap({text}); trim({text}); ltrim({text}); rtrim({text}, {text});
        trim(LEADING {text} FROM {text}); btrim({text}, {text}); substring({text}, {small}, {small});
        substr({text}, {small}); left({text}, {small}); right({text}, {small}); reverse({text});
        substring_index({text}, {text}, {small}); split_part({text}, {text}, {small}); repeat({text}, {small});
        replace({text}, {text}, {text}); translate({text}, {text}, {text}); lpad({text}, {small}, {text});
        rpad({text}, 14); chr({int}); regexp_replace({text}, {regex}, '<$1>'); regexp_extract({text}, {regex});
        regexp_extract({text}, {regex}, 0); string({int}); string(e); string(f); string({bool}); string({time});
        array_join({texts}, {text}); array_join({texts}, '-', '?'); {texts}[{small}]; array_min({texts});
        date_format({time}, {format}); date_format({time}, 'E EEEE Q D'); from_unixtime({int});
        from_unixtime(l, {format})"""),
    "date": each("""to_date({time}); to_date(w, {format}); date({time}); date_add({date}, {small});
        date_sub({date}, {small}); (dt + {small}); (dt - INTERVAL {span}); add_months({date}, {small});
        last_day({date}); trunc({date}, {unit}); make_date(2020, {small}, 29)"""),
    "time": each("""to_timestamp({date}); to_timestamp(w, {format}); try_to_timestamp(w, {format});
        to_timestamp(date_format({time}, 'd/M/yy h:mm a'), 'd/M/yy h:mm a'); CAST({time} AS TIMESTAMP_NTZ);
        try_to_timestamp(date_format({time}, {format}), {format}); timestamp(k); timestamp(e); timestamp_seconds(m);
        timestamp_millis(k); (ts + INTERVAL {span}); (nz - INTERVAL {span}); date_trunc({unit}, {time});
        from_utc_timestamp({time}, 'Asia/Tokyo'); to_utc_timestamp({time}, 'Europe/Oslo')"""),
    "ints": each("""array({int}, {int}); slice({ints}, {small}, 2); sort_array({ints}); sort_array({ints}, false);
        array_distinct({ints}); array_remove({ints}, {int}); array_compact({ints}); concat({ints}, {ints});
        array_union({ints}, {ints}); reverse({ints}); CAST({texts} AS ARRAY<INT>)"""),
    "texts": each("""split({text}, {regex}); split({text}, ','); split({text}, ''); split({text}, {regex}, {small});
        regexp_extract_all({text}, {regex}); slice({texts}, {small}, {small}); array_distinct({texts})"""),
}

# Expressions that are recorded as they are, in both modes.
EDGES = each(r"""'it''s' || "a\tb\u00e9" 'c'; r'\d' || '\%'; 1 + 2 || 3; -2147483648; - 2147483648 - 1;
    9223372036854775808; 1.; .5e1; 1.50BD * 1E2BD; k::string; `k` /* a /* b */ */ + 1; NOT k = 1; ! b; 7 DIV 2 * 2;
    n + n; - n; x + 1; x / 2; x > 1; n = 12.0; b = 1; NULL + NULL; NULL / 2; NULL = NULL; f + i; f + 1; f = 0.1;
    coalesce(f, i); l = 9007199254740992D; CASE WHEN k = 0 THEN 0 ELSE 10 / k END; if(false, 1 / 0, 2);
    coalesce(1, 1 / 0); k + 1 / 0; floor(log10(d)); round(-0.4D); round(2.5F); round(15, -1); round(y, -1);
    CAST(0.0000001 AS STRING); CAST(0 AS DECIMAL(20,9)); CAST('1d' AS DOUBLE); CAST('.' AS INT); CAST('1.' AS INT);
    CAST('-inf' AS FLOAT); CAST('1e400' AS DOUBLE); CAST(9.223372036854775807E18 AS BIGINT); CAST(d AS TINYINT);
    CAST(s AS VARCHAR(3)); CAST(s AS CHAR(3)); CAST(dt AS INT); CAST('2020-02-30' AS DATE); date('2020-1-1 x');
    timestamp('2020-01-01 1'); timestamp('2020-01-01 01:02:03 PST'); timestamp('2020-01-01T01:02Z');
    to_date('2020-1-5', 'yyyy-MM-dd'); to_date('20200105', 'yMMdd'); to_date('5 jan 21', 'd MMM yy');
    to_date('2020-02-30', 'yyyy-MM-dd'); to_date(20200105, 'yyyyMMdd'); to_date(dt, 'yyyy');
    to_timestamp('13 PM', 'HH a'); to_timestamp('12:30', 'hh:mm'); to_timestamp(nz); to_timestamp(nz, 'yyyy');
    date_format(ts, "h 'o''clock'"); split('', ''); split('', ','); split('abc', '', 2); initcap('ßa ǆa ΑΣ éÉ');
    s LIKE 'a/%' ESCAPE '/'; s LIKE 'a\\a'; substring(s FROM 2 FOR 3); concat(); array(); size(NULL); size(mp);
    m * m * m * m * m; m / 3 / 7 / 0.11; l * 0.5; l + 0.1 > 0; e / (l + 0.1); abs(y); - y; y DIV -1; dt + l""")
