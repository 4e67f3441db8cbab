# The time of this status, and the frame of `target`.
std_msgs/Header header

# idle, waiting, exploring, paused, returning or finished.
string state
# The cause of `state`, such as no_map or complete. Empty while exploring.
string reason
# A description of the cause, and what to check.
string detail

# The map's free area, in square metres.
float64 mapped_area
# The number of frontiers that remain to be observed.
uint32 frontiers
# The distance driven in this mission, in metres.
float64 distance
# The duration of this mission in seconds, excluding pauses.
float64 elapsed
# The estimated seconds until the mission ends. Negative while it is not known.
float64 time_left

# The number of live teammates.
uint32 teammates

# The goal that the robot drives to, if `has_target`.
bool has_target
geometry_msgs/Pose target

# The path that the map was saved to. Empty if it was not.
string saved_map
# The error message of a failed save. Empty if no save failed.
string save_error
