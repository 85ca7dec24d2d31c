"""Recurrent operators. Their state carries over from the first run to the second."""

from registry import EXACT, HYBRID_SHARE, case

from seeded_model import Type, options

TANH = 4


class Layer:
    def __init__(self, m, kind, sequence, input_kind="float32"):
        self.m, self.hybrid, self.time_major = m, kind == "hybrid", m.flag()
        self.batch, self.cells, time = m.between(1, 3), m.between(2, 37), m.between(1, 6)
        outer = [self.batch] if not sequence else [time, self.batch] if self.time_major else [self.batch, time]
        self.x = m.input(input_kind, [*outer, m.between(1, 21)])
        self.fields = {"fusedActivationFunction": m.pick(TANH, TANH, 1, 3), "asymmetricQuantizeInputs": m.flag()}

    def weights(self, rows, columns):
        return self.m.weights_and_bias(self.x, [rows, columns], hybrid=self.hybrid, by_channel=False)[0]

    def vector(self, size=None):
        return self.m.constant("float32", [size or self.cells], -1, 1)

    def state(self, size):
        return self.m.declare("float32", [self.batch, size], variable=True)

    def rnn(self):
        cells = self.cells
        return [self.weights(cells, self.x.shape[-1]), self.weights(cells, cells), self.vector(), self.state(cells)]

    def choose_lstm(self):
        m = self.m
        self.coupled, self.peepholes, self.projects = m.flag(), m.flag() and not self.hybrid, m.flag()
        self.outputs = m.between(1, 9) if self.projects else self.cells
        self.fields |= {"cellClip": m.pick(0.0, 0.7), "projClip": m.pick(0.0, 0.4)}

    def gates(self, make, count=4, present=True):
        return [make() if present and (gate or not self.coupled) else None for gate in range(count)]

    def input_weights(self, present=True):
        return self.gates(lambda: self.weights(self.cells, self.x.shape[-1]), present=present)

    def lstm(self):
        projection = [self.weights(self.outputs, self.cells), self.m.pick(self.vector(self.outputs), None)]
        return [
            *self.input_weights(),
            *self.gates(lambda: self.weights(self.cells, self.outputs)),
            *self.gates(self.vector, 3, self.peepholes),
            *self.gates(self.vector),
            *(projection if self.projects else [None, None]),
        ]

    def lstm_states(self):
        return [self.state(self.outputs), self.state(self.cells)]


def recurrent(operators):
    return lambda generate: case(operators, "float32")(case(operators, "hybrid", HYBRID_SHARE)(generate))


@recurrent("RNN UNIDIRECTIONAL_SEQUENCE_RNN")
def rnn(m, name, kind):
    layer = Layer(m, kind, name != "RNN")
    table = options("RNN", **layer.fields)
    if name != "RNN":
        table = options("SequenceRNN", timeMajor=layer.time_major, **layer.fields)
    return m.op(name, [layer.x, *layer.rnn()], table)


@case("BIDIRECTIONAL_SEQUENCE_RNN", "float32")
def two_way_rnn(m, name, kind):
    """Batch first, LiteRT overlooks a second input that has no weights."""
    layer, merged = Layer(m, kind, True), m.flag()
    second = [m.input(kind, layer.x.shape), *(layer.weights(layer.cells, layer.x.shape[-1]) for _ in range(2))]
    inputs = [
        layer.x,
        *layer.rnn(),
        *layer.rnn(),
        *m.pick(second, [second[0] if layer.time_major else None, None, None], [None] * 3),
    ]
    table = options("BidirectionalSequenceRNN", timeMajor=layer.time_major, mergeOutputs=merged, **layer.fields)
    return m.ops(name, inputs, table, [kind] * (2 - merged))


@recurrent("LSTM UNIDIRECTIONAL_SEQUENCE_LSTM")
def lstm(m, name, kind):
    layer = Layer(m, kind, name != "LSTM")
    layer.choose_lstm()
    table = options("LSTM", **layer.fields)
    if name != "LSTM":
        table = options("UnidirectionalSequenceLSTM", timeMajor=layer.time_major, **layer.fields)
    return m.op(
        name, [layer.x, *layer.lstm(), *layer.lstm_states(), *layer.gates(layer.vector, present=m.flag())], table
    )


@recurrent("BIDIRECTIONAL_SEQUENCE_LSTM")
def two_way_lstm(m, name, kind):
    """Batch first, LiteRT misplaces the states of merged outputs."""
    layer, weighted = Layer(m, kind, True), m.flag()
    merged = layer.time_major and m.flag()
    layer.choose_lstm()
    second = m.input("float32", layer.x.shape) if weighted or m.flag() else None
    inputs = [layer.x, *layer.lstm(), *layer.lstm(), *layer.lstm_states(), *layer.lstm_states(), second]
    inputs += layer.input_weights(weighted) + layer.input_weights(weighted)
    table = options("BidirectionalSequenceLSTM", timeMajor=layer.time_major, mergeOutputs=merged, **layer.fields)
    return m.ops(name, inputs, table, ["float32"] * (2 - merged))


@case("LSTM UNIDIRECTIONAL_SEQUENCE_LSTM", "q8", EXACT)
def integer_lstm(m, name, kind):
    layer = Layer(m, "float32", name != "LSTM", m.type(kind).holding(m.pick(1, 8)))
    layer.coupled, cells, hidden = m.flag(), layer.cells, Type("int8", m.rng.uniform(0.006, 0.008), m.between(-9, 9))
    pairs = layer.gates(lambda: m.weights_and_bias(layer.x, [cells, layer.x.shape[-1]], by_channel=False))
    weights, biases = ([pair and pair[i] for pair in pairs] for i in (0, 1))
    states = [
        m.declare(t, [layer.batch, cells], variable=True) for t in (hidden, Type("int16", 2.0 ** -m.between(9, 15)))
    ]
    inputs = [layer.x, *weights, *layer.gates(lambda: layer.weights(cells, cells)), *[None] * 3, *biases, None, None]
    fields = {"fusedActivationFunction": TANH, "cellClip": m.pick(0.0, 0.7)}
    table = options("LSTM", **fields)
    if name != "LSTM":
        table = options("UnidirectionalSequenceLSTM", timeMajor=layer.time_major, **fields)
    output = m.op(name, inputs + states, table, hidden)
    m.builder.graph.operators[-1].intermediates = [m.declare(t).index for t in [Type("int16", 2.0**-12)] * 4 + [hidden]]
    return output


@recurrent("SVDF")
def svdf(m, name, kind):
    layer, rank, memory = Layer(m, kind, False), m.between(1, 3), m.between(1, 6)
    filters = rank * layer.cells
    weights = [layer.weights(filters, layer.x.shape[-1]), layer.weights(filters, memory)]
    inputs = [layer.x, *weights, m.pick(layer.vector(), None), layer.state(filters * memory)]
    return m.op(name, inputs, options("SVDF", rank=rank, **layer.fields))
