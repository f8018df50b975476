CREATE TABLE hosts (i inet PRIMARY KEY, c cidr);
INSERT INTO hosts VALUES ('192.168.1.226/24', '192.168.1'), ('192.168.1.226', '192.168.1.0/26'), ('192.168.1.0/25', '192.168.1'), ('10.1.2.3/8', '10'),
  ('10.1.2.3', '10.1.2.3'), ('9.1.2.3/8', '128'), ('0.0.0.0/0', '0/0'), ('10/8', '224'), ('11.1.2.3/9', '0x0a1'), ('10:23::f1/64', '10:23::/64'),
  ('::ffff:1.2.3.4', '::ffff:1.2.3.0/120'), ('::4.3.2.1/24', '::/0'), ('::1', '1:0:0:2::/64'), ('1:0:0:2:0:0:0:3', '1:2:0:4:5:6:7:8'), ('1::', '2001:db8::/32'),
  ('::', '1::/16'), ('FFFF:ffff:ffff:ffff:ffff:ffff:ffff:ffff', '::1.2.3.4');
CHECKPOINT;
INSERT INTO hosts VALUES ('10.1.2.3/32');
SELECT i, c, host(i), text(i), abbrev(i), abbrev(c), family(i), masklen(c), i::cidr, c::inet, c::text, i::varchar FROM hosts ORDER BY i;
SELECT network(i), broadcast(i), netmask(i), hostmask(i), ~i, set_masklen(i, 12), set_masklen(c, 4), set_masklen(i, -1) FROM hosts ORDER BY c, i;
SELECT i << c, i <<= c, i >> c, i >>= c, i && c, i < c, i = c, inet_same_family(i, c), inet_merge(i, c), i & c, i | c FROM hosts ORDER BY i;
SELECT i FROM hosts WHERE i << '192.168/16' ORDER BY 1;
SELECT i FROM hosts WHERE i = '10.1.2.3' OR i > '10:23::' ORDER BY 1;
SELECT min(i), max(i), min(c), max(c), pg_typeof(max(c)), count(DISTINCT c) FROM hosts;
SELECT '1.2.3.4'::inet + 500, 500 + '1.2.3.4'::inet, '1.2.3.4/8'::inet - 500, '1.2.3.4'::inet - '2.0.0.0'::inet, '::1'::inet + 5000000000, '::1'::inet - '::ff'::inet;
SELECT '255.255.255.255'::inet + 1;
SELECT '::'::inet - 1;
SELECT '1::'::inet - '::'::inet;
SELECT '1.2.3.4'::inet - '::'::inet;
SELECT '1.2.3.4'::inet & '::'::inet;
SELECT inet_merge('1.2.3.4', '::');
SELECT set_masklen('1.2.3.4'::inet, 33);
SELECT '192.168.1.2/30'::cidr;
SELECT '{1.2.3.4,::1/64}'::inet[], '{10/8}'::cidr[];
SELECT t, pg_input_is_valid(t, 'inet'), pg_input_is_valid(t, 'cidr') FROM (VALUES (''), ('1.2.3'), ('1.2.3.4.5'), ('1.2.3.256'), ('1.2.3.4/33'), ('1.2.3.4/'),
  (' 1.2.3.4'), ('01.02.03.04/032'), ('1.2.3.4.'), ('1/16'), ('1..2'), ('1::2::3'), (':1'), ('1:'), ('12345::'), ('1:2:3:4:5:6:7'), ('1:2:3:4:5:6:7::'),
  ('1:2:3:4::5:6:7:8'), ('::/129'), ('::/064'), (':::'), ('::1.2.3'), ('::01.2.3.4'), ('1:2:3:4:5:6:1.2.3.4'), ('::1%eth0'), ('::+1')) v (t);

SELECT t::macaddr FROM (VALUES ('08:00:2b:01:02:03'), ('8-0-2B-1-2-3'), ('08002b:010203'), ('08002b-010203'), ('0800.2b01.0203'), ('0800-2b01-0203'), ('08002b010203')) v (t);
SELECT '0800:2b01:0203'::macaddr;
SELECT '108:00:2b:01:02:03'::macaddr;
SELECT trunc(m), ~m, m & '00:00:ff:ff:00:00', m | '01:02:03:04:05:06', m::macaddr8, m < '09:00:00:00:00:00' FROM (VALUES ('08:00:2b:01:02:03'::macaddr)) v (m);
SELECT m, trunc(m), ~m, macaddr8_set7bit(m) FROM (VALUES ('08:00:2b:01:02:03:04:05'::macaddr8), (' 0800.2b01.0203 '), ('08002b01-02030405')) v (m) ORDER BY 1;
SELECT '08:00-2b:01:02:03'::macaddr8;
SELECT '08:00:2b:ff:fe:01:02:03'::macaddr8::macaddr;
