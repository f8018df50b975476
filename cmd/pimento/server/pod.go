package server

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"pimento/catalog/spicepod"
	"pimento/engine"
	"pimento/engine/refresh"
)

// podCheckInterval is how often the pod's files are looked at. Polling also follows editors that replace a file, and mounts that swap a link.
const podCheckInterval = 500 * time.Millisecond

// startDatasets applies a pod, and then each edit of it, until stop is called. Without a pod, the datasets of earlier runs are left as they are.
func startDatasets(ctx context.Context, db *engine.Engine, pod *spicepod.Pod, log zerolog.Logger) (_ *refresh.Manager, stop func()) {
	datasets := refresh.NewManager(db, log)
	if pod.Runtime.LoadParallelism > 0 {
		datasets.SetParallelism(pod.Runtime.LoadParallelism)
	}
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	if pod.Files != nil {
		datasets.Apply(ctx, pod)
		following.Go(func() { followEdits(ctx, datasets, pod, log) })
	}
	return datasets, func() {
		cancel()
		following.Wait()
		datasets.Close()
	}
}

func followEdits(ctx context.Context, datasets *refresh.Manager, pod *spicepod.Pod, log zerolog.Logger) {
	ticker := time.NewTicker(podCheckInterval)
	defer ticker.Stop()
	started, applied := pod, pod.Version
	for last, fault := applied, ""; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A file that is still being written may hold a pod without its last datasets.
		before := last
		if last = pod.FilesVersion(); last == applied || last != before {
			continue
		}
		edited, err := reloadPod(pod.Files[0], log)
		if err != nil {
			// It is tried again, since the cure may be in a file that only the edited pod names.
			if err.Error() != fault {
				log.Error().Err(err).Msg("the spicepod's edit has no effect")
			}
			fault = err.Error()
			continue
		}
		if edited.Startup != started.Startup {
			log.Warn().Msg("changes to the spicepod's Cayenne catalogs and runtime take effect at the next start")
		}
		pod, applied, last, fault = edited, edited.Version, edited.Version, ""
		datasets.Apply(ctx, pod)
	}
}

// reloadPod refuses an empty file, which is what a failed write leaves, and would drop every dataset.
func reloadPod(path string, log zerolog.Logger) (*spicepod.Pod, error) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return LoadPod(path, log)
}

// LoadPod looks in the working directory if path is empty.
func LoadPod(path string, log zerolog.Logger) (pod *spicepod.Pod, err error) {
	if path == "" {
		if path, err = spicepod.Find("."); path == "" || err != nil {
			return &spicepod.Pod{}, err
		}
	}
	if pod, err = spicepod.Load(path); err != nil {
		return nil, fmt.Errorf("cannot load the spicepod (--spicepod):\n%w", err)
	}
	for _, warning := range pod.Warnings {
		log.Warn().Msg(warning)
	}
	warnOfOpenSecrets(log, pod.SecretFiles...)
	log.Info().Str("file", path).Int("catalogs", len(pod.Catalogs)).Int("datasets", len(pod.Datasets)).Msg("loaded the spicepod")
	return pod, nil
}
