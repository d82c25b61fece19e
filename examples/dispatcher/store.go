package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/metasched/metasched/schedule/dispatch"
)

// save writes the dispatcher and the results to one file, so that they always agree. The new file takes the place of
// the old one only when it is whole.
func (m *master) save() error {
	file, err := os.Create(m.path + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(m.dispatcher.Save(file), json.NewEncoder(file).Encode(m.results), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), m.path)
}

// restore undoes save. If there is no file, its error matches [os.ErrNotExist].
func (m *master) restore() error {
	file, err := os.Open(m.path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it is only read
	if m.dispatcher, err = dispatch.Restore(file, settings); err == nil {
		err = json.NewDecoder(file).Decode(&m.results)
	}
	if err != nil {
		return fmt.Errorf("%s: %w; remove the file to start afresh", m.path, err)
	}
	return nil
}
