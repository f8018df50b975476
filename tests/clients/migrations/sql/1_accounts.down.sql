DROP TABLE charges, accounts;
DROP DOMAIN cents;
DROP TYPE plan;
DROP EXTENSION citext, "uuid-ossp";
