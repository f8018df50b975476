DROP VIEW revenue CASCADE;
DROP FUNCTION count_revision CASCADE;
ALTER TYPE plan RENAME VALUE 'pro' TO 'paid';
DROP INDEX accounts_settings, accounts_lower_idx;
ALTER TABLE charges DROP CONSTRAINT charges_account;
ALTER TABLE accounts RENAME full_name TO name;
ALTER TABLE accounts DROP CONSTRAINT named, DROP revision, ALTER settings DROP NOT NULL, ALTER settings TYPE json;
