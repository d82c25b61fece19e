package place

import (
	"errors"
	"fmt"
)

// checkBudget checks that some tasks may move, and that their moves are within the objective's limits.
func (c *checker) checkBudget(moved []int) error {
	p, o := c.problem, &c.problem.Objective
	for _, i := range moved {
		if err := c.checkMovable(i); err != nil {
			return p.brokenBy(i, err)
		}
		c.moveSize += p.Tasks[i].MoveSize
	}

	// %.0w wraps the error without its text.
	if len(moved) > o.MaxMoves {
		return fmt.Errorf("place: %d tasks move, want at most Objective.MaxMoves, which is %d%.0w",
			len(moved), o.MaxMoves, ErrConstraint)
	}
	if o.MaxMoveSize > 0 && c.moveSize > o.MaxMoveSize {
		return fmt.Errorf("place: the moves have a size of %d, want at most Objective.MaxMoveSize, which is %d%.0w",
			c.moveSize, o.MaxMoveSize, ErrConstraint)
	}
	return nil
}

func (c *checker) checkMovable(i int) error {
	p := c.problem
	if p.Tasks[i].Daemon {
		return errors.New("it moves, want a daemon to stay on its node")
	}
	for _, r := range c.roles[i] {
		if rule := &p.Rules[r.rule]; rule.Kind == MovingAtMost && rule.Limit == 0 {
			return fmt.Errorf("it moves, and %s has a Limit of 0", p.rule(r.rule))
		}
	}
	return nil
}

// makeMoves makes the moves in the waves that are proposed for them. If those leave a move out, it says what is in the
// way of that move.
func (c *checker) makeMoves(moved []int, waves [][]int) error {
	made := make(map[int]bool, len(moved))
	for k, wave := range waves {
		if err := c.makeWave(wave, k+1); err != nil {
			return err
		}
		for _, i := range wave {
			made[i] = true
		}
	}

	for _, i := range moved {
		if made[i] {
			continue
		}
		err := c.makeWave([]int{i}, len(waves)+1)
		if err == nil {
			err = c.problem.brokenBy(i, errors.New("no wave was found for its move"))
		}
		return fmt.Errorf("%w, even after the moves that can be made", err)
	}
	return nil
}

// makeWave starts some tasks on their new nodes, and only then stops them on their old ones.
func (c *checker) makeWave(wave []int, number int) error {
	if err := c.checkMovingAtOnce(wave); err != nil {
		return err
	}
	for _, i := range wave {
		if err := c.start(i); err != nil {
			return err
		}
	}
	if err := c.checkCrowding(wave); err != nil {
		return err
	}

	for _, i := range wave {
		c.stop(i)
		move := Move{Task: i, From: c.index.current[i], To: c.plan.Assignment[i], Wave: number}
		c.plan.Moves = append(c.plan.Moves, move)
	}
	return c.checkNoRuleWorse(wave)
}

// checkMovingAtOnce checks a wave against the limits of nodes and of rules.
func (c *checker) checkMovingAtOnce(wave []int) error {
	p := c.problem
	byNode, byRule := map[int]int{}, map[int]int{}
	for _, i := range wave {
		for _, j := range [...]int{c.index.current[i], c.plan.Assignment[i]} {
			byNode[j]++
			if limit := p.Nodes[j].MaxMoving; limit > 0 && byNode[j] > limit {
				return p.brokenBy(i, fmt.Errorf("its wave is past the MaxMoving of %s", p.node(j)))
			}
		}
		for _, r := range c.roles[i] {
			byRule[r.rule]++
			if rule := &p.Rules[r.rule]; rule.Kind == MovingAtMost && byRule[r.rule] > rule.Limit {
				return p.brokenBy(i, fmt.Errorf("its wave is past the Limit of %s", p.rule(r.rule)))
			}
		}
	}
	return nil
}

// stop gives back what a task that has moved held on its old node.
func (c *checker) stop(i int) {
	from := c.index.current[i]
	c.addLoad(i, from, c.problem.Tasks[i].CurrentDevices, -1)
	for _, r := range c.roles[i] {
		if counts := &c.rules[r.rule]; c.enters(i, counts) {
			counts.count(r.member, from, false, -1)
			counts.moved = true
		}
	}
}

// checkCrowding checks the hard rules of the kinds Apart and AtMost, while the tasks of a wave are on both their nodes.
func (c *checker) checkCrowding(wave []int) error {
	for _, i := range wave {
		for _, r := range c.roles[i] {
			counts := &c.rules[r.rule]
			limitsDomains := counts.rule.Kind == Apart || counts.rule.Kind == AtMost
			if !limitsDomains || counts.rule.isSoft() || !c.enters(i, counts) {
				continue
			}
			allowed := counts.entryTest()
			if d := counts.partition.DomainOf[c.plan.Assignment[i]]; !allowed(counts.byDomain[d]) {
				return c.breaks(i, counts)
			}
		}
	}
	return nil
}

// checkNoRuleWorse checks that a wave has left no hard rule of the kinds Together and Spread more broken than it was
// before the plan.
func (c *checker) checkNoRuleWorse(wave []int) error {
	checked := map[int]bool{}
	for _, i := range wave {
		for _, r := range c.roles[i] {
			counts := &c.rules[r.rule]
			relatesDomains := counts.rule.Kind == Together || counts.rule.Kind == Spread
			if checked[r.rule] || !relatesDomains || counts.rule.isSoft() || !c.enters(i, counts) {
				continue
			}
			checked[r.rule] = true
			if counts.brokenBy() > counts.before {
				return c.breaks(i, counts)
			}
		}
	}
	return nil
}
