CREATE TABLE half_done (id int GENERATED ALWAYS AS IDENTITY);
ALTER TABLE accounts ADD nickname text DEFAULT 'same';
DELETE FROM charges;
ALTER TABLE accounts ADD UNIQUE (nickname);
