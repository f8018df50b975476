// Package collation has the named collations, and the functions that apply them.
//
// All are deterministic: strings are equal only if their bytes are. So hashing,
// keys and equality filters need no collation. An order other than that of the
// bytes is had by comparing sort keys (Key), which the binder puts in place of
// the strings. Indexes and statistics therefore never meet one.
package collation

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Provider is pg_collation.collprovider.
type Provider byte

// The providers whose names for collations are used.
const (
	Database Provider = 'd'
	Libc     Provider = 'c'
	ICU      Provider = 'i'
)

// Collation is a way to order strings and to change their case.
type Collation struct {
	OID          uint32
	Name, Locale string
	Provider     Provider
	// OnlyASCII means that no other letters have case.
	OnlyASCII bool
	// Linguistic means that strings are in a language's order, and not in that of their bytes.
	Linguistic bool
	language   language.Tag
}

// Default is the collation of every database.
var Default = &Collation{OID: 100, Name: "default", Provider: Database}

// firstLocaleOID starts the collations that PostgreSQL numbers when it finds them on its machine.
const firstLocaleOID = 14000

// otherRegions adds to each language's most likely region.
const otherRegions = "de_AT de_CH en_AU en_CA en_GB en_IE en_IN en_NZ en_ZA es_AR es_CL es_CO es_MX es_US fr_BE fr_CA fr_CH it_CH nl_BE pt_PT sv_FI zh_TW"

// plainLanguages order their letters as the root locale does, so the collate package does not list them.
const plainLanguages = "ca de en fr ga id it ms nl pt sw"

// All returns every collation.
var All = sync.OnceValue(func() []*Collation {
	all := []*Collation{
		Default,
		{OID: 950, Name: "C", Locale: "C", Provider: Libc, OnlyASCII: true},
		{OID: 951, Name: "POSIX", Locale: "POSIX", Provider: Libc, OnlyASCII: true},
		{OID: 962, Name: "ucs_basic", Locale: "C", Provider: Libc, OnlyASCII: true},
		{OID: 963, Name: "unicode", Locale: "und", Provider: ICU, Linguistic: true},
	}
	add := func(name, locale string, provider Provider, tag string) {
		c := &Collation{OID: firstLocaleOID + uint32(len(all)), Name: name, Locale: locale, Provider: provider, Linguistic: tag != ""}
		c.language, all = language.Make(tag), append(all, c)
	}
	add("C.utf8", "C.utf8", Libc, "")
	add("C.UTF-8", "C.UTF-8", Libc, "")
	add("und-x-icu", "und", ICU, "und")
	languages, locales := strings.Fields(plainLanguages), strings.Fields(otherRegions)
	for _, tag := range collate.Supported() {
		if base, confidence := tag.Base(); confidence == language.Exact {
			languages = append(languages, base.String())
		}
	}
	slices.Sort(languages)
	for _, name := range slices.Compact(languages) {
		add(name+"-x-icu", name, ICU, name)
		region, _ := language.Make(name).Region()
		locales = append(locales, name+"_"+region.String())
	}
	for _, locale := range locales {
		tag := strings.ReplaceAll(locale, "_", "-")
		add(tag+"-x-icu", tag, ICU, tag)
		for _, encoding := range []string{"", ".utf8", ".UTF-8"} {
			add(locale+encoding, locale+".utf8", Libc, tag)
		}
	}
	return all
})

var byName = sync.OnceValue(func() map[string]*Collation {
	named := map[string]*Collation{}
	for _, c := range All() {
		named[c.Name] = c
	}
	return named
})

// Named returns a collation, or nil.
func Named(name string) *Collation {
	if name == Default.Name {
		return Default
	}
	return byName()[name]
}

// ByOID returns a collation that exists.
func ByOID(oid uint32) *Collation {
	if oid == Default.OID {
		return Default
	}
	all := All()
	return all[slices.IndexFunc(all, func(c *Collation) bool { return c.OID == oid })]
}
