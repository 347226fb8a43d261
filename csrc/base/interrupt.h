// How a front end, such as Python on Ctrl-C, stops work that may go on for long.
#pragma once

namespace tfcore {

// Sets a check that long loops and waits make now and then, on their own thread. It stops the work
// by throwing kCancelled.
void SetInterruptCheck(void (*check)());
void CheckInterrupt();

}  // namespace tfcore
