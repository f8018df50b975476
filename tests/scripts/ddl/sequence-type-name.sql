-- A new sequence cannot have a type's name.
CREATE TYPE taken AS ENUM ('a');
CREATE SEQUENCE taken;
