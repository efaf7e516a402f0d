CFLAGS = -std=c11 -g -O1 -Wall -Wextra
# CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all

# Add your library's sources, headers or archive here, so that a change to them builds this again.
SOURCES = main.c json.c json.h

# Several processes may build at once, so each writes a file of its own first.
adapter: $(SOURCES) Makefile
	$(CC) $(CFLAGS) -o $@.$$$$ $(filter-out %.h,$(SOURCES)) $(LDLIBS) && mv $@.$$$$ $@
