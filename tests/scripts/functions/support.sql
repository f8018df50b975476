SELECT hashtext(s), hashtextextended(s, 0), hashtextextended(s, -7), hashname(s::name)
  FROM (VALUES (''), ('a'), ('12345678'), ('123456789'), ('12345678901'), ('123456789012'), ('a key of more than twenty-four bytes é')) v (s);
SELECT hashint4(x::int), hashint8(x), hashint2(x::int2), hashint8(x * 5000000000), hashint8extended(x, 3), hashoid(x::int::oid) FROM (VALUES (0::int8), (1), (-1), (-300)) v (x);
SELECT int4send(1), float8send(1.5), numeric_send(-12.50), uuid_send('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), array_send('{1,NULL}'::int2[]), textsend('é');
SELECT int4larger(1, 2), numeric_smaller(1.0, 1.00), text_larger('a', 'B'), array_smaller('{2}'::int[], '{1,5}'), cashlarger('1', '2'), bpchar_larger('a ', 'a');
SELECT dround(2.5), numeric_sqrt(4), numeric_inc(1.5), textlen('é'), pg_lsn(23783416);
SELECT pg_lsn(-1);
SELECT convert_to('žé', 'win1257'), convert_from('\xc1', 'KOI8-U'), convert('\xe9', 'latin1', 'utf8'), length('\xc3a9', 'utf8');
SELECT convert_to('€', 'latin1');
SELECT convert_to('a', 'nonsense');
SELECT convert_from('a', 'nonsense');
SELECT to_ascii('é');
SELECT timestamptz '2011-03-27 02:30 MSK', timestamptz '2011-03-27 01:30 MSK', timestamp '2014-10-26 01:30' AT TIME ZONE 'MSK';
