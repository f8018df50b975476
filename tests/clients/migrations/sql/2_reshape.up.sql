ALTER TABLE accounts
    ALTER settings TYPE jsonb USING coalesce(settings::jsonb, '{}'),
    ALTER settings SET NOT NULL,
    ALTER name TYPE text,
    ADD revision int NOT NULL DEFAULT 0;
ALTER TABLE charges ADD CONSTRAINT charges_account FOREIGN KEY (account_id) REFERENCES accounts ON DELETE CASCADE;
ALTER TABLE accounts ADD CONSTRAINT named CHECK (name <> '') NOT VALID;
ALTER TABLE accounts VALIDATE CONSTRAINT named;
CREATE INDEX accounts_settings ON accounts USING gin (settings);
CREATE INDEX ON accounts (lower(name));
CREATE VIEW revenue AS SELECT a.name, sum(c.amount) AS total FROM accounts a JOIN charges c ON c.account_id = a.id GROUP BY a.id;
ALTER TABLE accounts RENAME name TO full_name;
CREATE FUNCTION count_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.revision := OLD.revision + 1;
    RETURN NEW;
END
$$;
CREATE TRIGGER count_revision BEFORE UPDATE ON accounts FOR EACH ROW WHEN (OLD.* IS DISTINCT FROM NEW.*) EXECUTE FUNCTION count_revision();
DO $$
DECLARE account record;
BEGIN
    FOR account IN SELECT id, email FROM accounts WHERE full_name IS NULL LOOP
        EXECUTE format('UPDATE %I SET full_name = $1 WHERE id = $2', 'accounts') USING split_part(account.email::text, '@', 1), account.id;
    END LOOP;
END
$$;
ALTER TYPE plan RENAME VALUE 'paid' TO 'pro';
CREATE MATERIALIZED VIEW best AS SELECT * FROM revenue WHERE total > 600;
