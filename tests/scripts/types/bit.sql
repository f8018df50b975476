CREATE TABLE b (f bit(4), v varbit(12));
INSERT INTO b VALUES (B'1010', B''), ('0001', X'A5F'), (X'F', '101'), (B'0000', '1010');
INSERT INTO b (f) VALUES (B'10');
INSERT INTO b (v) VALUES (X'FFFF');
SELECT '102'::varbit;
SELECT X'G';
CHECKPOINT;
SELECT f, v, ~f, f & B'0110', f | B'0110', f # B'0110', f << 1, v >> 2, v << -1, f || v, f = v, f < v FROM b ORDER BY v;
SELECT length(v), bit_length(v), octet_length(v), bit_count(v), position(B'01' IN v), position(B'' IN v), substring(v FROM 2 FOR 3), substring(v FROM -1),
       overlay(f PLACING B'111' FROM 2), overlay(f PLACING B'1' FROM 2 FOR 9), get_bit(f, 0), set_bit(f, 3, 1) FROM b ORDER BY f;
SELECT f::int, v::bigint, v::bit(5), v::varbit(2), f::bit, f::text FROM b ORDER BY f;
SELECT bit_and(f), bit_or(f), bit_xor(f) FROM b;
SELECT 44::bit(10), 44::bit(3), (-44)::bit(40), 44::bit, 5000000000::bit(36), X'FFFFFFFF'::int, '{10,01}'::bit(2)[];
SELECT X'1FFFFFFFF'::int;
SELECT B'1' & B'11';
SELECT get_bit(B'1', 1);
SELECT set_bit(B'1', 0, 2);
SELECT substring(B'1' FROM 1 FOR -1);
SELECT '1'::bit(0);
