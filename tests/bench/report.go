package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

func printHeader(names ...string) {
	fmt.Println()
	printRow(names...)
	fmt.Println("|---|" + strings.Repeat("---:|", len(names)-1))
}

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
func seconds(d time.Duration) string      { return fmt.Sprintf("%.2f s", d.Seconds()) }
func megabytes(bytes int64) string        { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
func times(ratio float64) string          { return fmt.Sprintf("%.2f×", ratio) }

func median[T time.Duration | float64](samples []T) T {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}

var cpuModel = regexp.MustCompile(`(?m)^model name\s*: (.*)$`)

func hardware() string {
	model := "an unknown processor"
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil && cpuModel.Match(info) {
		model = string(cpuModel.FindSubmatch(info)[1])
	} else if brand, err := exec.Command("sysctl", "-n", "machdep.cpu.brand_string").Output(); err == nil {
		model = strings.TrimSpace(string(brand))
	}
	return fmt.Sprintf("%d cores of %s, %s/%s, %s", runtime.GOMAXPROCS(0), model, runtime.GOOS, runtime.GOARCH, runtime.Version())
}
