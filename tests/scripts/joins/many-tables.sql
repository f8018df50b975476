-- Joins of 64 tables. A cross product in any of these plans would never end, so the optimizer stays on in every variant.
SET pimento.disabled_rules = '';
CREATE TABLE j (id int, next int);
INSERT INTO j SELECT g, g % 500 + 1 FROM generate_series(1, 500) g;

-- A chain, written out of order.
SELECT count(*), sum(t63.id) FROM j t0, j t27, j t54, j t17, j t44, j t7, j t34, j t61, j t24, j t51, j t14, j t41, j t4, j t31, j t58, j t21, j t48,
  j t11, j t38, j t1, j t28, j t55, j t18, j t45, j t8, j t35, j t62, j t25, j t52, j t15, j t42, j t5, j t32, j t59, j t22, j t49, j t12, j t39, j
  t2, j t29, j t56, j t19, j t46, j t9, j t36, j t63, j t26, j t53, j t16, j t43, j t6, j t33, j t60, j t23, j t50, j t13, j t40, j t3, j t30, j t57,
  j t20, j t47, j t10, j t37 WHERE t0.next = t1.id AND t1.next = t2.id AND t2.next = t3.id AND t3.next = t4.id AND t4.next = t5.id AND t5.next = t6.id
  AND t6.next = t7.id AND t7.next = t8.id AND t8.next = t9.id AND t9.next = t10.id AND t10.next = t11.id AND t11.next = t12.id AND t12.next = t13.id
  AND t13.next = t14.id AND t14.next = t15.id AND t15.next = t16.id AND t16.next = t17.id AND t17.next = t18.id AND t18.next = t19.id AND t19.next =
  t20.id AND t20.next = t21.id AND t21.next = t22.id AND t22.next = t23.id AND t23.next = t24.id AND t24.next = t25.id AND t25.next = t26.id AND
  t26.next = t27.id AND t27.next = t28.id AND t28.next = t29.id AND t29.next = t30.id AND t30.next = t31.id AND t31.next = t32.id AND t32.next =
  t33.id AND t33.next = t34.id AND t34.next = t35.id AND t35.next = t36.id AND t36.next = t37.id AND t37.next = t38.id AND t38.next = t39.id AND
  t39.next = t40.id AND t40.next = t41.id AND t41.next = t42.id AND t42.next = t43.id AND t43.next = t44.id AND t44.next = t45.id AND t45.next =
  t46.id AND t46.next = t47.id AND t47.next = t48.id AND t48.next = t49.id AND t49.next = t50.id AND t50.next = t51.id AND t51.next = t52.id AND
  t52.next = t53.id AND t53.next = t54.id AND t54.next = t55.id AND t55.next = t56.id AND t56.next = t57.id AND t57.next = t58.id AND t58.next =
  t59.id AND t59.next = t60.id AND t60.next = t61.id AND t61.next = t62.id AND t62.next = t63.id AND t0.id < 4;

-- A star.
SELECT count(*) FROM j t0, j t1, j t2, j t3, j t4, j t5, j t6, j t7, j t8, j t9, j t10, j t11, j t12, j t13, j t14, j t15, j t16, j t17, j t18, j t19,
  j t20, j t21, j t22, j t23, j t24, j t25, j t26, j t27, j t28, j t29, j t30, j t31, j t32, j t33, j t34, j t35, j t36, j t37, j t38, j t39, j t40, j
  t41, j t42, j t43, j t44, j t45, j t46, j t47, j t48, j t49, j t50, j t51, j t52, j t53, j t54, j t55, j t56, j t57, j t58, j t59, j t60, j t61, j
  t62, j t63 WHERE t0.id = t63.next + 0 AND t1.id = t63.next + 1 AND t2.id = t63.next + 2 AND t3.id = t63.next + 3 AND t4.id = t63.next + 4 AND t5.id
  = t63.next + 5 AND t6.id = t63.next + 6 AND t7.id = t63.next + 7 AND t8.id = t63.next + 8 AND t9.id = t63.next + 9 AND t10.id = t63.next + 10 AND
  t11.id = t63.next + 11 AND t12.id = t63.next + 12 AND t13.id = t63.next + 13 AND t14.id = t63.next + 14 AND t15.id = t63.next + 15 AND t16.id =
  t63.next + 16 AND t17.id = t63.next + 17 AND t18.id = t63.next + 18 AND t19.id = t63.next + 19 AND t20.id = t63.next + 20 AND t21.id = t63.next + 21
  AND t22.id = t63.next + 22 AND t23.id = t63.next + 23 AND t24.id = t63.next + 24 AND t25.id = t63.next + 25 AND t26.id = t63.next + 26 AND t27.id =
  t63.next + 27 AND t28.id = t63.next + 28 AND t29.id = t63.next + 29 AND t30.id = t63.next + 30 AND t31.id = t63.next + 31 AND t32.id = t63.next + 32
  AND t33.id = t63.next + 33 AND t34.id = t63.next + 34 AND t35.id = t63.next + 35 AND t36.id = t63.next + 36 AND t37.id = t63.next + 37 AND t38.id =
  t63.next + 38 AND t39.id = t63.next + 39 AND t40.id = t63.next + 40 AND t41.id = t63.next + 41 AND t42.id = t63.next + 42 AND t43.id = t63.next + 43
  AND t44.id = t63.next + 44 AND t45.id = t63.next + 45 AND t46.id = t63.next + 46 AND t47.id = t63.next + 47 AND t48.id = t63.next + 48 AND t49.id =
  t63.next + 49 AND t50.id = t63.next + 50 AND t51.id = t63.next + 51 AND t52.id = t63.next + 52 AND t53.id = t63.next + 53 AND t54.id = t63.next + 54
  AND t55.id = t63.next + 55 AND t56.id = t63.next + 56 AND t57.id = t63.next + 57 AND t58.id = t63.next + 58 AND t59.id = t63.next + 59 AND t60.id =
  t63.next + 60 AND t61.id = t63.next + 61 AND t62.id = t63.next + 62;

-- A clique of equal keys.
SELECT count(*) FROM j t0 JOIN j t1 USING (id) JOIN j t2 USING (id) JOIN j t3 USING (id) JOIN j t4 USING (id) JOIN j t5 USING (id) JOIN j t6 USING
  (id) JOIN j t7 USING (id) JOIN j t8 USING (id) JOIN j t9 USING (id) JOIN j t10 USING (id) JOIN j t11 USING (id) JOIN j t12 USING (id) JOIN j t13
  USING (id) JOIN j t14 USING (id) JOIN j t15 USING (id) JOIN j t16 USING (id) JOIN j t17 USING (id) JOIN j t18 USING (id) JOIN j t19 USING (id) JOIN
  j t20 USING (id) JOIN j t21 USING (id) JOIN j t22 USING (id) JOIN j t23 USING (id) JOIN j t24 USING (id) JOIN j t25 USING (id) JOIN j t26 USING (id)
  JOIN j t27 USING (id) JOIN j t28 USING (id) JOIN j t29 USING (id) JOIN j t30 USING (id) JOIN j t31 USING (id) JOIN j t32 USING (id) JOIN j t33 USING
  (id) JOIN j t34 USING (id) JOIN j t35 USING (id) JOIN j t36 USING (id) JOIN j t37 USING (id) JOIN j t38 USING (id) JOIN j t39 USING (id) JOIN j t40
  USING (id) JOIN j t41 USING (id) JOIN j t42 USING (id) JOIN j t43 USING (id) JOIN j t44 USING (id) JOIN j t45 USING (id) JOIN j t46 USING (id) JOIN
  j t47 USING (id) JOIN j t48 USING (id) JOIN j t49 USING (id) JOIN j t50 USING (id) JOIN j t51 USING (id) JOIN j t52 USING (id) JOIN j t53 USING (id)
  JOIN j t54 USING (id) JOIN j t55 USING (id) JOIN j t56 USING (id) JOIN j t57 USING (id) JOIN j t58 USING (id) JOIN j t59 USING (id) JOIN j t60 USING
  (id) JOIN j t61 USING (id) JOIN j t62 USING (id) JOIN j t63 USING (id);

-- Outer joins.
SELECT count(*), count(t63.id) FROM j t0 LEFT JOIN j t1 ON t1.id = t0.id + 1 LEFT JOIN j t2 ON t2.id = t1.id + 1 LEFT JOIN j t3 ON t3.id = t2.id + 1
  LEFT JOIN j t4 ON t4.id = t3.id + 1 LEFT JOIN j t5 ON t5.id = t4.id + 1 LEFT JOIN j t6 ON t6.id = t5.id + 1 LEFT JOIN j t7 ON t7.id = t6.id + 1 LEFT
  JOIN j t8 ON t8.id = t7.id + 1 LEFT JOIN j t9 ON t9.id = t8.id + 1 LEFT JOIN j t10 ON t10.id = t9.id + 1 LEFT JOIN j t11 ON t11.id = t10.id + 1 LEFT
  JOIN j t12 ON t12.id = t11.id + 1 LEFT JOIN j t13 ON t13.id = t12.id + 1 LEFT JOIN j t14 ON t14.id = t13.id + 1 LEFT JOIN j t15 ON t15.id = t14.id +
  1 LEFT JOIN j t16 ON t16.id = t15.id + 1 LEFT JOIN j t17 ON t17.id = t16.id + 1 LEFT JOIN j t18 ON t18.id = t17.id + 1 LEFT JOIN j t19 ON t19.id =
  t18.id + 1 LEFT JOIN j t20 ON t20.id = t19.id + 1 LEFT JOIN j t21 ON t21.id = t20.id + 1 LEFT JOIN j t22 ON t22.id = t21.id + 1 LEFT JOIN j t23 ON
  t23.id = t22.id + 1 LEFT JOIN j t24 ON t24.id = t23.id + 1 LEFT JOIN j t25 ON t25.id = t24.id + 1 LEFT JOIN j t26 ON t26.id = t25.id + 1 LEFT JOIN j
  t27 ON t27.id = t26.id + 1 LEFT JOIN j t28 ON t28.id = t27.id + 1 LEFT JOIN j t29 ON t29.id = t28.id + 1 LEFT JOIN j t30 ON t30.id = t29.id + 1 LEFT
  JOIN j t31 ON t31.id = t30.id + 1 LEFT JOIN j t32 ON t32.id = t31.id + 1 LEFT JOIN j t33 ON t33.id = t32.id + 1 LEFT JOIN j t34 ON t34.id = t33.id +
  1 LEFT JOIN j t35 ON t35.id = t34.id + 1 LEFT JOIN j t36 ON t36.id = t35.id + 1 LEFT JOIN j t37 ON t37.id = t36.id + 1 LEFT JOIN j t38 ON t38.id =
  t37.id + 1 LEFT JOIN j t39 ON t39.id = t38.id + 1 LEFT JOIN j t40 ON t40.id = t39.id + 1 LEFT JOIN j t41 ON t41.id = t40.id + 1 LEFT JOIN j t42 ON
  t42.id = t41.id + 1 LEFT JOIN j t43 ON t43.id = t42.id + 1 LEFT JOIN j t44 ON t44.id = t43.id + 1 LEFT JOIN j t45 ON t45.id = t44.id + 1 LEFT JOIN j
  t46 ON t46.id = t45.id + 1 LEFT JOIN j t47 ON t47.id = t46.id + 1 LEFT JOIN j t48 ON t48.id = t47.id + 1 LEFT JOIN j t49 ON t49.id = t48.id + 1 LEFT
  JOIN j t50 ON t50.id = t49.id + 1 LEFT JOIN j t51 ON t51.id = t50.id + 1 LEFT JOIN j t52 ON t52.id = t51.id + 1 LEFT JOIN j t53 ON t53.id = t52.id +
  1 LEFT JOIN j t54 ON t54.id = t53.id + 1 LEFT JOIN j t55 ON t55.id = t54.id + 1 LEFT JOIN j t56 ON t56.id = t55.id + 1 LEFT JOIN j t57 ON t57.id =
  t56.id + 1 LEFT JOIN j t58 ON t58.id = t57.id + 1 LEFT JOIN j t59 ON t59.id = t58.id + 1 LEFT JOIN j t60 ON t60.id = t59.id + 1 LEFT JOIN j t61 ON
  t61.id = t60.id + 1 LEFT JOIN j t62 ON t62.id = t61.id + 1 LEFT JOIN j t63 ON t63.id = t62.id + 1;

-- Subqueries.
SELECT count(*) FROM j t WHERE EXISTS (SELECT FROM j WHERE id = t.id + 1) AND EXISTS (SELECT FROM j WHERE id = t.id + 2) AND EXISTS (SELECT FROM j
  WHERE id = t.id + 3) AND EXISTS (SELECT FROM j WHERE id = t.id + 4) AND EXISTS (SELECT FROM j WHERE id = t.id + 5) AND EXISTS (SELECT FROM j WHERE
  id = t.id + 6) AND EXISTS (SELECT FROM j WHERE id = t.id + 7) AND EXISTS (SELECT FROM j WHERE id = t.id + 8) AND EXISTS (SELECT FROM j WHERE id =
  t.id + 9) AND EXISTS (SELECT FROM j WHERE id = t.id + 10) AND EXISTS (SELECT FROM j WHERE id = t.id + 11) AND EXISTS (SELECT FROM j WHERE id = t.id
  + 12) AND EXISTS (SELECT FROM j WHERE id = t.id + 13) AND EXISTS (SELECT FROM j WHERE id = t.id + 14) AND EXISTS (SELECT FROM j WHERE id = t.id +
  15) AND EXISTS (SELECT FROM j WHERE id = t.id + 16) AND EXISTS (SELECT FROM j WHERE id = t.id + 17) AND EXISTS (SELECT FROM j WHERE id = t.id + 18)
  AND EXISTS (SELECT FROM j WHERE id = t.id + 19) AND EXISTS (SELECT FROM j WHERE id = t.id + 20) AND EXISTS (SELECT FROM j WHERE id = t.id + 21) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 22) AND EXISTS (SELECT FROM j WHERE id = t.id + 23) AND EXISTS (SELECT FROM j WHERE id = t.id + 24) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 25) AND EXISTS (SELECT FROM j WHERE id = t.id + 26) AND EXISTS (SELECT FROM j WHERE id = t.id + 27) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 28) AND EXISTS (SELECT FROM j WHERE id = t.id + 29) AND EXISTS (SELECT FROM j WHERE id = t.id + 30) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 31) AND EXISTS (SELECT FROM j WHERE id = t.id + 32) AND EXISTS (SELECT FROM j WHERE id = t.id + 33) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 34) AND EXISTS (SELECT FROM j WHERE id = t.id + 35) AND EXISTS (SELECT FROM j WHERE id = t.id + 36) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 37) AND EXISTS (SELECT FROM j WHERE id = t.id + 38) AND EXISTS (SELECT FROM j WHERE id = t.id + 39) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 40) AND EXISTS (SELECT FROM j WHERE id = t.id + 41) AND EXISTS (SELECT FROM j WHERE id = t.id + 42) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 43) AND EXISTS (SELECT FROM j WHERE id = t.id + 44) AND EXISTS (SELECT FROM j WHERE id = t.id + 45) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 46) AND EXISTS (SELECT FROM j WHERE id = t.id + 47) AND EXISTS (SELECT FROM j WHERE id = t.id + 48) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 49) AND EXISTS (SELECT FROM j WHERE id = t.id + 50) AND EXISTS (SELECT FROM j WHERE id = t.id + 51) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 52) AND EXISTS (SELECT FROM j WHERE id = t.id + 53) AND EXISTS (SELECT FROM j WHERE id = t.id + 54) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 55) AND EXISTS (SELECT FROM j WHERE id = t.id + 56) AND EXISTS (SELECT FROM j WHERE id = t.id + 57) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 58) AND EXISTS (SELECT FROM j WHERE id = t.id + 59) AND EXISTS (SELECT FROM j WHERE id = t.id + 60) AND
  EXISTS (SELECT FROM j WHERE id = t.id + 61) AND EXISTS (SELECT FROM j WHERE id = t.id + 62) AND EXISTS (SELECT FROM j WHERE id = t.id + 63);
