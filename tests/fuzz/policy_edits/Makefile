.PHONY: docs
docs test: a
	make -C docs
