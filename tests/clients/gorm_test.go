//go:build integration

package clients

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"
)

type Author struct {
	ID    uint
	Email string `gorm:"size:100;uniqueIndex;not null;comment:Where to write"`
	Books []Book `gorm:"constraint:OnDelete:CASCADE"`
}

type Book struct {
	ID        uint
	AuthorID  uint           `gorm:"index"`
	Title     string         `gorm:"default:untitled;unique"`
	Price     float64        `gorm:"type:numeric(8,2);check:price >= 0"`
	Pages     int16          `gorm:"default:10"`
	Details   map[string]any `gorm:"type:jsonb;serializer:json"`
	Cover     []byte
	InPrint   bool `gorm:"default:true"`
	Published time.Time
}

// changeLog shows the statements that a migration finds it needs.
type changeLog struct {
	logger.Interface
	r *transcript
}

func (l changeLog) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if sql, _ := statement(); !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(sql)), "SELECT") {
		l.r.show(sql)
	}
}

func runGORM(t *testing.T, database *url.URL) string {
	r := &transcript{t: t}
	showJSON := func(value any) {
		text, err := json.Marshal(value)
		r.check(err)
		r.show(string(text))
	}
	db, err := gorm.Open(postgres.Open(database.String()+"&TimeZone=UTC"), &gorm.Config{Logger: changeLog{logger.Discard, r}, TranslateError: true})
	r.check(err)
	for range 2 {
		r.check(db.AutoMigrate(&Author{}, &Book{}))
	}
	tables, err := db.Migrator().GetTables()
	r.check(err)
	r.show(slices.Sorted(slices.Values(tables)))
	for _, table := range []string{"authors", "books", "every_type", "shop.orders"} {
		columns, err := db.Migrator().ColumnTypes(table)
		r.check(err)
		slices.SortFunc(columns, func(a, b gorm.ColumnType) int { return strings.Compare(a.Name(), b.Name()) })
		for _, c := range columns {
			r.show(c.Name(), c.DatabaseTypeName(), known(c.ColumnType()), known(c.Length()), known(c.Nullable()), known(c.PrimaryKey()),
				known(c.Unique()), known(c.AutoIncrement()), known(c.DefaultValue()), known(c.Comment()))
		}
	}
	indexes, err := db.Migrator().GetIndexes(&Author{})
	r.check(err)
	slices.SortFunc(indexes, func(a, b gorm.Index) int { return strings.Compare(a.Name(), b.Name()) })
	for _, index := range indexes {
		r.show(index.Name(), index.Columns(), known(index.Unique()))
	}

	published := time.Date(2020, 5, 6, 7, 8, 9, 0, time.UTC)
	r.check(db.Create(&Author{Email: "a@example.com", Books: []Book{
		{Title: "One", Price: 9.5, Details: map[string]any{"tags": []int{1}}, Cover: []byte{0, 255}, Published: published}, {Published: published},
	}}).Error)
	r.check(db.Clauses(clause.OnConflict{Columns: []clause.Column{{Name: "title"}}, DoUpdates: clause.AssignmentColumns([]string{"price"})}).
		Create(&Book{AuthorID: 1, Title: "One", Price: 11}).Error)
	err = db.Transaction(func(tx *gorm.DB) error {
		r.check(tx.Where("price > ?", 5).Delete(&Book{}).Error)
		return tx.Create(&Author{Email: "a@example.com"}).Error
	})
	if !errors.Is(err, gorm.ErrDuplicatedKey) {
		t.Fatalf("the duplicate gave %v", err)
	}
	var authors []Author
	r.check(db.Preload("Books", func(db *gorm.DB) *gorm.DB { return db.Order("id") }).Find(&authors).Error)
	showJSON(authors)
	var rows []map[string]any
	r.check(db.Table("every_type").Order("id").Find(&rows).Error)
	showJSON(rows)
	return r.String()
}

func known[T any](value T, ok bool) any {
	if !ok {
		return nil
	}
	return value
}
