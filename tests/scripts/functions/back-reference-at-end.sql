-- An empty match at the end is missed when a candidate fails just before the last character.
SELECT p, array_agg(regexp_instr(s, p) ORDER BY s) AS found, array_agg(s ~ p ORDER BY s) AS matches
FROM unnest(ARRAY['$()|^\1', '$(a*)|^\1', '$()|b\1', '$|(.)\1', '$|([ab])\1', '(x)?\1|$', '$()|\1', '(^a)\1|$', '(a)\1*$|$']) p,
     unnest(ARRAY['', 'a', 'ab', 'aab', 'abc', 'ba', 'xé', 'é']) s
GROUP BY p ORDER BY p;
