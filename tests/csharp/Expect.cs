using System;
using System.Linq;
using System.Reflection;

/// <summary>Assertions, and a Main that runs each public static method of the class that its argument names.</summary>
static class Expect
{
    public static void Equal<T>(T expected, T found)
    {
        if (!Equals(expected, found)) throw new Exception($"expected {expected}, found {found}");
    }

    public static void Close(float[] expected, float[] found, float share = 1e-4f)
    {
        Equal(expected.Length, found.Length);
        float limit = share * expected.Max(Math.Abs);
        if (expected.Zip(found, (a, b) => Math.Abs(a - b) <= limit).All(close => close)) return;
        throw new Exception($"expected {string.Join(" ", expected)}, found {string.Join(" ", found)}");
    }

    public static void Throws<T>(string phrase, Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error) when (error.Message.Contains(phrase))
        {
            return;
        }
        throw new Exception($"expected {typeof(T).Name}: {phrase}");
    }

    static void Main(string[] arguments)
    {
        foreach (MethodInfo test in Type.GetType(arguments[0]).GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            test.Invoke(null, null);
            Console.WriteLine($"PASS {test.Name}");
        }
    }
}
