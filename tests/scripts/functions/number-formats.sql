SELECT f, to_char(0, f), to_char(-0.1, f), to_char(12, f), to_char(-485.55, f), to_char(1234.5::float8, f), to_char(1234567::int8, f) || '|'
FROM (VALUES ('9999'), ('0999.99'), ('FM9999.99'), ('FM9990.090'), ('9,999D9'), ('S9999'), ('9999.9S'), ('MI9999'), ('9999PL'), ('SG9999'), ('9999PR'), ('FM9999PR'),
  ('L9G999'), ('9999th'), ('RN'), ('FMrn'), ('9999V99'), ('9.99EEEE'), ('"No. 9:" 9 9 9'), ('.99'), ('')) v(f);
SELECT to_char('NaN'::numeric, '999.9'), to_char('Infinity'::float8, '999.9'), to_char('NaN'::numeric, '9.9EEEE'), to_char(1.23456789::float4, '9.99999999');
SELECT s, f, to_number(s, f) FROM (VALUES ('12,454.8-', '99G999D9S'), ('-34,338,492', '99G999G999'), ('<564646.654564>', '999999.999999PR'), ('0.00001-', '9.999999S'),
  ('5.01-', 'FM9.999999MI'), ('$1,234.56', 'L9,999.99'), ('42nd', '99th'), ('1234', '99V99'), ('1 2 3', '9 9 9'), ('1.239', '9.99'), ('1', '')) v(s, f);
SELECT to_number('x', '9');
SELECT to_char(1, '9.9.9');
SELECT to_char(1, 'S9MI');
SELECT to_char(1, '9EEEE9');
