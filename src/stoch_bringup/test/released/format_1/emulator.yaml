format: 1
version: 3.5
echo: true
turnaround: 0.0001
latency: 0.0
stiffness: 1.0
damping: 1.0
inertia: 1.0
delay: 0.0
backlash: 0.0
on_stand: false
wiring:
faults: []
