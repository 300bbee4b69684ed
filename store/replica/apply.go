package replica

// apply makes the world agree with the mirrors. Hooks may do anything meanwhile, so each step asks whether its entity is
// still alive. Apart from those of despawns they run last, when all that came in the packet is filled in and linked.
func (c *Client) apply() {
	c.despawnLeavers()
	for i := 0; i < c.due.len(); i++ { //nolint:intrange // each newcomer lists those that refer to it
		if m := c.due.all()[i]; m.rewrite && m.head.Form != nil && !c.w.Alive(m.local) {
			c.spawn(m)
		}
	}
	for c.due.len() > 0 {
		m := c.due.pop()
		m.listed = false
		c.update(m)
	}
	c.retryUnplaced()
	for ; c.reshaping.len() > 0; c.reshaping.pop() { // which a panic thus leaves for the next call
		if m := c.reshaping.all()[0]; c.w.Alive(m.local) {
			c.decoder.Reshape(m.local, m.history.latest(), &m.head)
		}
	}
	for c.unannounced.len() > 0 {
		c.w.Announce(c.unannounced.pop())
	}
}

func (c *Client) despawnLeavers() {
	if c.leaving.len() == 0 {
		return
	}
	for _, local := range c.leaving.all() {
		c.releaseChildren(local)
	}
	for _, local := range c.leaving.all() {
		c.w.Despawn(local)
	}
	for c.leaving.len() > 0 {
		delete(c.departing, c.leaving.pop())
	}
}

func (c *Client) spawn(m *mirror) {
	delete(c.byLocal, m.local)
	m.local = c.decoder.Spawn(m.head.Form)
	c.byLocal[m.local], m.newborn = m, true
	c.unannounced.push(m.local)
	c.relinkReferrers(m.remote())
}

func (c *Client) update(m *mirror) {
	rewrite, relink, newborn := m.rewrite, m.relink, m.newborn
	m.rewrite, m.relink, m.newborn = false, 0, false
	if !c.w.Alive(m.local) {
		return
	}
	if rewrite || m.moved {
		c.place(m)
	}
	switch image := m.history.latest(); {
	case newborn: // whose hooks are held back
		c.gatherChildren(m)
		c.decoder.Reshape(m.local, image, &m.head)
	case !rewrite:
		c.decoder.Relink(m.local, image, &m.head, relink)
	case c.decoder.Write(m.local, image, &m.head):
		c.reshaping.push(m)
	}
}
