require "active_record"
require "active_record/fixtures"

ActiveRecord::Base.establish_connection(adapter: "postgresql")
ActiveRecord::Migration.verbose = false

class Author < ActiveRecord::Base; end

class Book < ActiveRecord::Base
  belongs_to :author
end

class CreateLibrary < ActiveRecord::Migration[6.1]
  def change
    enable_extension "pgcrypto"
    enable_extension "hstore"
    create_table(:authors, id: :uuid) do |t|
      t.string :email, null: false, limit: 100, comment: "Where to write"
      t.hstore :settings
      t.boolean :active, default: true
      t.index "lower(email)", unique: true, where: "active"
    end
    create_table(:titles) do |t|
      t.references :author, type: :uuid, foreign_key: { on_delete: :cascade }
      t.string :title, index: true
      t.decimal :price, precision: 8, scale: 2
      t.text :tags, array: true, default: []
      t.daterange :in_print
      t.jsonb :details, default: {}, index: { using: :gin }
    end
  end
end

class Reshape < ActiveRecord::Migration[6.1]
  def change
    rename_table :titles, :books
    rename_column :books, :title, :name
    change_column_null :books, :name, false, "untitled"
    change_column_default :books, :price, from: nil, to: 0
    add_check_constraint :books, "price >= 0", name: "priced"
  end
end

class Fails < ActiveRecord::Migration[6.1]
  def change
    drop_table :books
    add_index :authors, :active, unique: true
  end
end

connection = ActiveRecord::Base.connection
migrations = [CreateLibrary, Reshape, Fails].each_with_index.map { |kind, i| kind.new(kind.name, i + 1) }
direction, target = { "up" => [:up, 2], "fail" => [:up, 3], "down" => [:down, 0] }.fetch(ARGV.first)
ActiveRecord::Migrator.new(direction, migrations, connection.schema_migration, target).migrate
if ARGV.first == "up"
  # Books come first, so their foreign key must be suspended.
  2.times do
    ActiveRecord::FixtureSet.reset_cache
    ActiveRecord::FixtureSet.create_fixtures(File.join(__dir__, "fixtures"), %w[books authors])
  end
  Book.create!(author: Author.find_by!(email: "b@example.com"), name: "Two", in_print: Date.new(2024, 1, 1)..Date.new(2024, 6, 1))
  Book.includes(:author).order(:name).each { |book| p book.attributes, book.author.settings }
end
ActiveRecord::SchemaDumper.dump(connection, $stdout)
